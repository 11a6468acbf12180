import type { Launcher, Program } from "../../process/launcher.ts";
import { Refusal } from "../../team/refusal.ts";
import type { Trouble, Usage } from "../../team/runs/state.ts";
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
  /** All that a person needs in order to decide. */
  text: string;
  /** The exact shell command, if that is what is asked. */
  command?: string;
}

export interface Decision {
  approved: boolean;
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

export type AgentEvent =
  | { type: "turn_started" }
  | TurnEnded
  /** The pushed text has entered the turn. A program that runs once for each turn gives its `pid` here. */
  | { type: "seen"; id: string; pid?: number }
  /** The pushed text never will. */
  | { type: "dropped"; id: string }
  | { type: "output"; text: string }
  /** `title` is the tool and its arguments. */
  | { type: "tool_started"; title: string }
  | { type: "tool_ended"; title: string; result: string; failed: boolean }
  /** What was spent since the last such event. */
  | { type: "usage"; usage: Usage }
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
  /** Its tools need no approval. */
  server?: McpServer;
  model?: string;
  effort?: string;
  /** Report cost during a turn too, even if the CLI must be asked for it. */
  isMetered?: boolean;
  /** The CLI must ask before it changes anything. */
  readOnly?: boolean;
  /** Folders beside `program.cwd` that sandboxed commands may write to. */
  writableRoots?: readonly string[];
  /** Folders that they may not write to, even inside `program.cwd`. */
  protectedRoots?: readonly string[];
  onEvent(event: AgentEvent): void;
  askPermission(request: PermissionRequest): Promise<Decision>;
}

/** A coding CLI that is up. Its launcher stops it. */
export interface RunningCli {
  /** What `resume` takes. It is good once a turn has begun. */
  readonly id?: string;
  readonly pid?: number;
  /** Names the login that it uses, such as "a Claude Max subscription". */
  readonly login?: string;
  /** Whether text pushed during a turn joins that turn. If not, it waits for a turn of its own. */
  readonly steers: boolean;
  /** Whether the CLI has said that the MCP server is connected. */
  readonly hasTools: boolean;
  /** Resolves to the cause when the CLI has gone. */
  readonly exited: Promise<string>;
  /** Sends text that stays text. `id` is a UUID, and comes back as `seen` or `dropped`. */
  push(id: string, text: string): void;
  /** Ends the turn and its running commands, and drops what was pushed but not seen. */
  interrupt(): Promise<void>;
  /** Applies from the next turn. */
  setModel(model: string | undefined, effort: string | undefined): Promise<void>;
}

/** Resolves once the CLI is ready for a first turn. Otherwise it throws the cause, and the caller stops the launcher. */
export type Driver = (options: DriverOptions) => Promise<RunningCli>;

export function notLoggedIn({ command }: Program): Refusal {
  return new Refusal("CLI_NOT_LOGGED_IN", `${command} is not logged in.`, `Run ${command} in a terminal and log in.`);
}

export function troubleOf(status: unknown, detail: string): Trouble {
  return { kind: status === 401 ? "login" : status === 429 ? "rate_limit" : "error", detail };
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
