import type * as z from "zod";
import type { Caller } from "../agents/fork.ts";
import type { Delivery } from "../journal/mailbox.ts";
import type { Mail } from "../team/mail/envelope.ts";
import { parse } from "../team/parse.ts";
import { Refusal } from "../team/refusal.ts";
import { requireOperator } from "../team/roster/lookup.ts";
import type { Member, Scope } from "../team/roster/state.ts";
import type { Settings } from "../team/settings.ts";
import { takeMail } from "../worktrees/mail.ts";
import type { Session } from "./session.ts";

/** As much of a member as decides which tools it is offered. */
export type ToolUser = Pick<Member, "name" | "scope" | "planFirst" | "seat" | "tokenHash">;

/** An operation, defined once for MCP, the command line, the board and the library. */
export interface Tool<Input extends z.ZodObject = z.ZodObject, Data = unknown> {
  name: string;
  description: string;
  input: Input;
  /** The least scope that may call it. */
  scope: Scope;
  /** Parameters that are left out of a member's list of tools. Refusing them is up to the rules. */
  operatorParameters?: readonly string[];
  /**
   * `reads` changes nothing; `adds` only adds to the journal; `changes` can also undo or overwrite there;
   * `acts` reaches beyond it, to processes, files or permissions, and is never pre-approved.
   */
  effect: "reads" | "adds" | "changes" | "acts";
  /** The person must be asked about each call, whatever mode their CLI is in. */
  asksPerson?: true;
  /** For a tool of a feature that can be off. */
  isOn?(settings: Settings, me: ToolUser): boolean;
  /** Cleans up a model's arguments, such as empty values that it gave only to fill in every field. */
  fromModel?(args: Record<string, unknown>): Record<string, unknown>;
  run(call: Call, args: z.output<Input>): Promise<Data>;
  /** The result as a model reads it. The MCP server adds the mail. */
  text(data: Data): string;
}

export function defineTool<Input extends z.ZodObject, Data>(tool: Tool<Input, Data>): Tool<Input, Data> {
  return tool;
}

export function requireScope({ identity }: Session, { scope, name }: Pick<Tool, "scope" | "name">): void {
  if (scope === "operator") requireOperator(identity, `use ${name}`);
}

export interface CallOptions {
  signal?: AbortSignal;
  /** Room for the result, where the caller has little. */
  resultBytes?: number;
  /** How long a wait may last unasked before this caller would give up on it. */
  defaultWaitSeconds?: number;
  /** The MCP client, if it is this process's parent. */
  caller?: Caller;
}

/** One run of a tool. If it leaves a `delivery`, whoever made the call must confirm or drop it. */
export class Call {
  readonly session: Session;
  readonly signal: AbortSignal | undefined;
  readonly resultBytes: number;
  readonly defaultWaitSeconds: number;
  readonly caller: Caller | undefined;
  delivery: Delivery | undefined;
  /** The `epoch` of a launched member's run when the call began. A different one means that its turn has ended. */
  #epoch: number | undefined;
  readonly #began = performance.now();

  // The default wait is under the 60 s after which the SDK's clients give up.
  constructor(session: Session, { signal, resultBytes = Infinity, defaultWaitSeconds = 50, caller }: CallOptions = {}) {
    this.session = session;
    this.signal = signal;
    this.caller = caller;
    this.resultBytes = resultBytes;
    this.defaultWaitSeconds = defaultWaitSeconds;
  }

  /** Fires when the caller gives up on this call, or soon would. */
  patience(): AbortSignal {
    const left = Math.max(Math.ceil(this.#began + this.defaultWaitSeconds * 1_000 - performance.now()), 0);
    return AbortSignal.any([this.signal ?? [], left === Infinity ? [] : AbortSignal.timeout(left)].flat());
  }

  /** Takes the unread mail that fits beside `textBytes` of other text. */
  async takeMail(textBytes: number): Promise<readonly Mail[]> {
    const { team, identity } = this.session;
    // Gemini CLI drops the calls of an interrupted turn without saying so. Such a call must take no mail.
    if (this.#epoch !== undefined && this.#epoch !== (await this.session.read((_view, me) => me.run?.epoch))) return [];
    this.delivery ??= await takeMail(team, identity.name, this.resultBytes - textBytes);
    return this.delivery?.mail ?? [];
  }

  async run<Input extends z.ZodObject, Data>(tool: Tool<Input, Data>, args: unknown): Promise<Data> {
    const { session } = this;
    requireScope(session, tool);
    if (tool.isOn && !(await session.read(({ state }, me) => tool.isOn?.(state.settings, me)))) {
      throw new Refusal("FEATURE_OFF", `${tool.name} is not switched on for you.`, "Carry on without it.");
    }
    if (session.identity.scope === "member" && (await session.peek((_view, me) => me.run))) {
      this.#epoch = await session.read((_view, me) => me.run?.epoch);
    }
    try {
      return await tool.run(this, parse(tool.input, args ?? {}));
    } catch (error) {
      await this.delivery?.drop();
      this.delivery = undefined;
      throw error;
    }
  }
}

/** Runs a tool for a caller in this process. Its mail counts as delivered as soon as the result is returned. */
export async function callTool<Input extends z.ZodObject, Data>(
  session: Session,
  tool: Tool<Input, Data>,
  args: unknown,
  options?: CallOptions,
): Promise<Data> {
  const call = new Call(session, options);
  const data = await call.run(tool, args);
  await call.delivery?.confirm();
  return data;
}
