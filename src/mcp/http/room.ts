import { setTimeout as sleep } from "node:timers/promises";
import type { Team } from "../../journal/team.ts";
import type { TeamEvent } from "../../team/events.ts";
import { messageOf } from "../../team/refusal.ts";
import { Session } from "../../tools/session.ts";
import { Visitor } from "./visitor.ts";

const RETRY_MS = 1_000;

export interface RoomOptions {
  cwd: string;
  mayAct: boolean;
  /** Called when the last visitor has gone. The room is closing by then. */
  onEmpty(): void;
}

/** One team's visitors at this server, by the hash of their tokens. It follows the journal for what concerns them. */
export class Room {
  readonly #team: Promise<Team>;
  readonly #options: RoomOptions;
  readonly #visitors = new Map<string, Visitor>();
  readonly #closing = new AbortController();
  /** Requests at the door and visitors on their way out, both of which still need the team. */
  #passing = 0;
  #following: Promise<void> | undefined;

  constructor(team: Promise<Team>, options: RoomOptions) {
    this.#team = team;
    this.#options = options;
  }

  has(tokenHash: string): boolean {
    return this.#visitors.has(tokenHash);
  }

  /** Checks the token against the journal as it is now. */
  admit(name: string, tokenHash: string): Promise<Visitor | undefined> {
    return this.#pass(async (team) => {
      const { member, seq } = await team.read(({ state }) => ({ member: state.members.get(name), seq: state.seq }));
      if (member?.tokenHash !== tokenHash || this.#closing.signal.aborted) return undefined;
      this.#following ??= this.#follow(team, seq);
      const known = this.#visitors.get(tokenHash);
      if (known) return known;
      const session = new Session(team, { name, scope: member.scope, tokenHash }, this.#options.cwd);
      session.mayAct = this.#options.mayAct;
      const visitor: Visitor = new Visitor(session, () => {
        this.#visitors.delete(tokenHash);
        void this.#pass(() => visitor.close());
      });
      this.#visitors.set(tokenHash, visitor);
      return visitor;
    });
  }

  async close(): Promise<void> {
    if (this.#closing.signal.aborted) return;
    this.#closing.abort();
    await Promise.all([...this.#visitors.values()].map((visitor) => visitor.close()));
    await (await this.#team).close();
  }

  async #pass<T>(work: (team: Team) => Promise<T>): Promise<T> {
    this.#passing++;
    try {
      return await work(await this.#team);
    } finally {
      if (--this.#passing + this.#visitors.size === 0) {
        this.#options.onEmpty();
        this.close().catch(() => {});
      }
    }
  }

  async #follow(team: Team, from: number): Promise<void> {
    const { signal } = this.#closing;
    for (let seq = from; !signal.aborted; ) {
      try {
        for await (const batch of team.events(seq, { follow: true, signal })) {
          for (const event of batch) this.#hear(event);
          seq += batch.length;
        }
      } catch (error) {
        if (!signal.aborted) console.error(messageOf(error));
        await sleep(RETRY_MS, undefined, { ref: false });
      }
    }
  }

  #hear(event: TeamEvent): void {
    const visitors = (name: string): Visitor[] =>
      [...this.#visitors.values()].filter(({ session }) => session.identity.name === name);
    switch (event.type) {
      case "call.cancelled":
        for (const { calls } of visitors(event.actor)) calls.hear(event);
        break;
      case "team.configured":
        for (const visitor of this.#visitors.values()) visitor.announceNewTools();
        break;
      case "member.granted":
      case "member.revoked":
      case "member.left":
        // The event may be older than the visitor, so the roster decides.
        for (const visitor of visitors(event.member)) visitor.session.read(() => {}).catch(() => visitor.dismiss());
        break;
    }
  }
}
