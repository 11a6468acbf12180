import { setTimeout as sleep } from "node:timers/promises";
import type { TeamJournal } from "../../journal/team-journal.ts";
import type { TeamEvent } from "../../team/events.ts";
import { messageOf } from "../../team/refusal.ts";
import { Session } from "../../tools/session.ts";
import { HttpMember } from "./member.ts";

const RETRY_MS = 1_000;

export interface ServedTeamOptions {
  cwd: string;
  mayAct: boolean;
  /** Called when the last client has gone. The team is being closed by then. */
  onEmpty(): void;
}

/** One team's clients at this server, by the hash of their tokens. It follows the journal for what concerns them. */
export class ServedTeam {
  readonly #team: Promise<TeamJournal>;
  readonly #options: ServedTeamOptions;
  readonly #clients = new Map<string, HttpMember>();
  readonly #closing = new AbortController();
  /** Requests that are being admitted and clients that are leaving, both of which still need the team. */
  #uses = 0;
  #following: Promise<void> | undefined;

  constructor(team: Promise<TeamJournal>, options: ServedTeamOptions) {
    this.#team = team;
    this.#options = options;
  }

  has(tokenHash: string): boolean {
    return this.#clients.has(tokenHash);
  }

  /** Checks the token against the journal as it is now. */
  admit(name: string, tokenHash: string): Promise<HttpMember | undefined> {
    return this.#keepOpenFor(async (team) => {
      const { member, seq } = await team.read(({ state }) => ({ member: state.members.get(name), seq: state.seq }));
      if (member?.tokenHash !== tokenHash || this.#closing.signal.aborted) return undefined;
      this.#following ??= this.#follow(team, seq);
      const known = this.#clients.get(tokenHash);
      if (known) return known;
      const session = new Session(team, { name, scope: member.scope, tokenHash }, this.#options.cwd);
      session.mayAct = this.#options.mayAct;
      const client: HttpMember = new HttpMember(session, () => {
        this.#clients.delete(tokenHash);
        void this.#keepOpenFor(() => client.close());
      });
      this.#clients.set(tokenHash, client);
      return client;
    });
  }

  async close(): Promise<void> {
    if (this.#closing.signal.aborted) return;
    this.#closing.abort();
    await Promise.all([...this.#clients.values()].map((client) => client.close()));
    await (await this.#team).close();
  }

  async #keepOpenFor<T>(work: (team: TeamJournal) => Promise<T>): Promise<T> {
    this.#uses++;
    try {
      return await work(await this.#team);
    } finally {
      if (--this.#uses + this.#clients.size === 0) {
        this.#options.onEmpty();
        this.close().catch(() => {});
      }
    }
  }

  async #follow(team: TeamJournal, from: number): Promise<void> {
    const { signal } = this.#closing;
    for (let seq = from; !signal.aborted; ) {
      try {
        for await (const batch of team.events(seq, { follow: true, signal })) {
          for (const event of batch) this.#onEvent(event);
          seq += batch.length;
        }
      } catch (error) {
        if (!signal.aborted) console.error(messageOf(error));
        // A failover may have taken back events that were already seen.
        seq = Math.min(seq, await team.read(({ state }) => state.seq).catch(() => seq));
        await sleep(RETRY_MS, undefined, { ref: false });
      }
    }
  }

  #onEvent(event: TeamEvent): void {
    const clients = (name: string): HttpMember[] =>
      [...this.#clients.values()].filter(({ session }) => session.identity.name === name);
    switch (event.type) {
      case "call.cancelled":
        for (const { calls } of clients(event.actor)) calls.onCancelled(event);
        break;
      case "team.configured":
        for (const client of this.#clients.values()) client.announceNewTools();
        break;
      case "member.granted":
      case "member.revoked":
      case "member.left":
        // The event may be older than the client, so the roster decides.
        for (const client of clients(event.member)) client.session.read(() => {}).catch(() => client.dismiss());
        break;
    }
  }
}
