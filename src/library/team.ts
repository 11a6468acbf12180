import { setMaxListeners } from "node:events";
import type * as z from "zod";
import type { TeamEvent } from "../team/events.ts";
import { Refusal } from "../team/refusal.ts";
import type { Scope } from "../team/roster/state.ts";
import { readLog } from "../tools/log.ts";
import { type JoinOptions, openSession, type Session } from "../tools/session.ts";
import { callTool, type Tool } from "../tools/tool.ts";
import * as operations from "./operations.ts";

interface Abortable {
  signal?: AbortSignal;
}

interface EventOptions extends Abortable {
  /** Start after the event with this `seq`. The default is 0, the beginning. */
  after?: number;
  /** Keep waiting for new events. The default is true. */
  follow?: boolean;
}

type Method<Definition> =
  Definition extends Tool<infer Input, infer Data>
    ? Record<string, never> extends z.input<Input>
      ? (args?: z.input<Input>, options?: Abortable) => Promise<Data>
      : (args: z.input<Input>, options?: Abortable) => Promise<Data>
    : never;

type Methods = { readonly [Name in keyof typeof operations]: Method<(typeof operations)[Name]> };

/** One member's access to its team: a method for each tool. They reject with a `Refusal` or the signal's reason. */
export interface Team extends Methods {
  readonly name: string;
  readonly member: string;
  readonly scope: Scope;
  /** The journal's events in order, until the signal fires or the team is closed. For operators. */
  events(options?: EventOptions): AsyncGenerator<TeamEvent, void>;
  /** Ends waits, lets other calls finish, and closes the journal. */
  close(): Promise<void>;
}

/** The calls under way on one session, so that closing can end them first. */
class OpenCalls {
  readonly #session: Session;
  readonly #closing = new AbortController();
  readonly #pending = new Set<Promise<unknown>>();

  constructor(session: Session) {
    this.#session = session;
    setMaxListeners(0, this.#closing.signal);
  }

  async run(tool: Tool, args: unknown, options?: Abortable): Promise<unknown> {
    this.#closing.signal.throwIfAborted();
    options?.signal?.throwIfAborted();
    const { signal, release } = this.#ending(options?.signal);
    const call = callTool(this.#session, tool, args, { signal });
    this.#pending.add(call);
    try {
      // Results share records with the state that the rules run on, which a caller must not be able to edit.
      return structuredClone(await call);
    } catch (error) {
      throw error instanceof Refusal && error.code === "TEAM_WAIT_ABORTED" ? signal.reason : error;
    } finally {
      this.#pending.delete(call);
      release();
    }
  }

  async *events({ signal: given, ...options }: EventOptions = {}): AsyncGenerator<TeamEvent, void> {
    const session = this.#session;
    this.#closing.signal.throwIfAborted();
    const { signal, release } = this.#ending(given);
    try {
      for await (const batch of await callTool(
        session,
        readLog,
        { ...options, follow: options.follow ?? true },
        { signal },
      )) {
        for (const event of batch) {
          if (signal.aborted) return;
          yield event;
        }
      }
    } finally {
      release();
    }
  }

  async close(): Promise<void> {
    if (this.#closing.signal.aborted) return;
    this.#closing.abort(new Refusal("CLOSED", "This team was closed.", "Call openTeam again."));
    await Promise.allSettled(this.#pending);
    await this.#session.team.close();
  }

  /** Fires with `given` or on closing. On Node 20, `AbortSignal.any` would keep a little memory for every call. */
  #ending(given: AbortSignal | undefined): { signal: AbortSignal; release(): void } {
    if (!given) return { signal: this.#closing.signal, release: () => {} };
    const either = new AbortController();
    const sources = [given, this.#closing.signal];
    const end = (): void => either.abort(sources.find(({ aborted }) => aborted)?.reason);
    if (given.aborted) end();
    for (const source of sources) source.addEventListener("abort", end);
    const release = (): void => {
      for (const source of sources) source.removeEventListener("abort", end);
    };
    return { signal: either.signal, release };
  }
}

/** Joins as the descriptor's member. Without one it is `user`, or under a coding CLI that CLI's seat. */
export async function openTeam(options?: JoinOptions): Promise<Team> {
  const session = await openSession(options);
  const calls = new OpenCalls(session);
  const methods = Object.entries<Tool>(operations).map(([name, tool]) => [
    name,
    (args: unknown, callOptions?: Abortable) => calls.run(tool, args, callOptions),
  ]);
  return {
    ...(Object.fromEntries(methods) as Methods),
    name: session.team.name,
    member: session.identity.name,
    scope: session.identity.scope,
    events: (eventsOptions) => calls.events(eventsOptions),
    close: () => calls.close(),
  };
}
