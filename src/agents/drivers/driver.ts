import type { Exit, Launcher, Program } from "../../process/launcher.ts";
import { Refusal } from "../../team/refusal.ts";
import type { Trouble, Usage } from "../../team/runs/state.ts";
import { excerpt } from "../../team/text.ts";
import type { AgentProgram } from "../program.ts";

export type McpServer = {
  name: string;
  /** How long a call may take. */
  timeoutSeconds: number;
} & (
  | { command: string; args: readonly string[]; env: Record<string, string> }
  | { url: string; headers: Record<string, string> }
);

export interface PermissionRequest {
  /** Exactly what would be done. */
  text: string;
  /** Why, in the words of the model or its CLI. */
  reason?: string;
  /** No sandbox would limit it. */
  unsandboxed?: boolean;
  /** The exact shell command, if that is what is asked. */
  command?: string;
  /** The host to connect to, in lower case, if that is what is asked. */
  host?: string;
  /** The CLI asks only because the command holds `rm -f`, and would not ask without the -f. */
  isForcedRemoval?: boolean;
}

export interface Decision {
  approved: boolean;
  /** Text that the driver must pass on to the model, whether or not the request was approved. */
  feedback?: string;
}

export interface TurnEnded {
  type: "turn_ended";
  outcome: "completed" | "interrupted" | "failed";
  /** Whether what was `seen` in this turn is now part of the saved conversation. */
  isDurable: boolean;
  /** The model's last words. */
  text: string;
  trouble?: Trouble;
}

export type TurnResult = Pick<TurnEnded, "outcome" | "text" | "trouble">;

export type AgentEvent =
  | { type: "turn_started" }
  | TurnEnded
  /** The pushed text has entered the turn. A program that runs once for each turn gives its `pid` here. */
  | { type: "seen"; id: string; pid?: number }
  /** The pushed text was discarded, and the model will not see it. */
  | { type: "dropped"; id: string }
  | { type: "output"; text: string }
  /** `title` is the tool and its arguments. */
  | { type: "tool_started"; title: string }
  | { type: "tool_ended"; title: string; result: string; failed: boolean }
  /** What was spent since the last such event. */
  | { type: "usage"; usage: Usage }
  /** The conversation's size. A CLI that counts only when a turn ends has used at least `unreported` tokens so far. */
  | { type: "context"; tokens: number; unreported?: number }
  /** The CLI is retrying by itself. The turn goes on. */
  | { type: "stalled"; trouble: Trouble };

export interface DriverOptions {
  launcher: Launcher;
  program: AgentProgram;
  /** Standing instructions, given once for the conversation. */
  brief?: string;
  /** A conversation to go on with. If the CLI no longer has it, a new one begins. */
  resume?: string;
  /** A conversation to begin from a copy of. */
  fork?: string;
  /** The team's MCP server. Its tools need no approval. */
  server?: McpServer;
  model?: string;
  effort?: string;
  /** The CLI must ask before it changes anything. */
  readOnly?: boolean;
  /** Folders beside `program.cwd` that sandboxed commands may write to. */
  writableRoots?: readonly string[];
  /** Folders that commands and edits may not write to, even inside `program.cwd`. */
  protectedRoots?: readonly string[];
  onEvent(event: AgentEvent): void;
  askPermission(request: PermissionRequest): Promise<Decision>;
}

/** A coding CLI that has started. To stop it, use its launcher. */
export interface RunningCli {
  /** The conversation's id, for `resume`. A conversation can be resumed only once a turn has begun. */
  readonly id?: string;
  readonly pid?: number;
  /** Names the login that it uses, such as "a Claude Max subscription". */
  readonly login?: string;
  /** Whether text pushed during a turn joins that turn. If not, it waits for a turn of its own. */
  readonly steers: boolean;
  /** Whether the CLI has said that the MCP server is connected. */
  readonly hasTools: boolean;
  readonly exited: Promise<Exit>;
  /** Sends a message that the CLI must not expand or run as a command. `id`, a UUID, returns in `seen` or `dropped`. */
  push(id: string, text: string): void;
  /** Ends the turn and its running commands, and drops what was pushed but not seen. */
  interrupt(): Promise<void>;
  /** Applies from the next turn. */
  setModel(model: string | undefined, effort: string | undefined): Promise<void>;
  /** Asks for the usage so far and emits it. It is for a CLI whose own counts are incomplete until a turn ends. */
  reportUsage?(): Promise<void>;
}

/** Resolves once the CLI is ready for a first turn. Otherwise it throws the cause, and the caller stops the launcher. */
export type Driver = (options: DriverOptions) => Promise<RunningCli>;

/** Gives the program that opens the conversation `resume` in a terminal, with the server and sandbox that it has here. */
export type Interactive = (options: DriverOptions) => Promise<Program>;

/** `reason` is the CLI's own. It may be one that logging in again cannot mend. */
export function notLoggedIn({ command }: Program, reason?: string): Refusal {
  if (reason) {
    const nextStep = `Run ${command} in a terminal to put that right.`;
    return new Refusal(
      "CLI_NOT_LOGGED_IN",
      `${command} is not logged in. It says: "${excerpt(reason, 500)}"`,
      nextStep,
    );
  }
  return new Refusal("CLI_NOT_LOGGED_IN", `${command} is not logged in.`, `Run ${command} in a terminal and log in.`);
}

/** `status` is the API's HTTP status, and `resetsAt` the end of a usage limit in seconds since 1970. */
export function troubleOf(status: unknown, detail: string, resetsAt?: unknown): Trouble {
  if (status !== 429) return { kind: status === 401 ? "login" : "error", detail };
  const isKnown = typeof resetsAt === "number" && resetsAt > 0 && resetsAt < 1e11;
  return { kind: "rate_limit", detail, ...(isKnown && { resets_at: new Date(resetsAt * 1_000).toISOString() }) };
}

/** `total` minus `part` for each count, with zero in place of a negative result. */
export function usageBeyond(total: Usage, part: Usage): Usage {
  const beyond = (key: keyof Usage): number => Math.max(total[key] - part[key], 0);
  return { input_tokens: beyond("input_tokens"), output_tokens: beyond("output_tokens"), cost_usd: beyond("cost_usd") };
}

/** Puts the brief before the first text, for a conversation that can take no system prompt of ours. */
export function briefOnce(brief: string | undefined): (text: string) => string {
  let pending = brief;
  return (text) => {
    const whole = pending ? `${pending}\n\n${text}` : text;
    pending = undefined;
    return whole;
  };
}
