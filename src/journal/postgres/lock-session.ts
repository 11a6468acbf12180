import { setTimeout as sleep } from "node:timers/promises";
import type { Client } from "pg";
import type { ProcessLock } from "../store.ts";
import { fail } from "./errors.ts";
import { type Query, queryOn } from "./queries.ts";

/** The server ends a session that has been silent for this long, and so frees its locks. */
const LEASE_MS = 30_000;
/** This process gives its locks up sooner, counting from when it sent the last statement that was answered. */
const GIVE_UP_MS = 20_000;
const HEARTBEAT_MS = 5_000;
const RECONNECT_MS = 100;

interface Lease {
  /** False while it is still being asked for. */
  isTaken: boolean;
  lost: AbortController;
}

async function lock(query: Query, key: string): Promise<boolean> {
  for (;;) {
    const [isTaken] = await query<boolean | null>("take", key);
    if (typeof isTaken === "boolean") return isTaken;
    await sleep(Math.random() * 2);
  }
}

/**
 * The one lasting session of a process: it listens for commits, and its advisory locks are the process's locks.
 * When it breaks, a new one listens again and takes the locks back if they are still free.
 */
export class LockSession {
  readonly #connect: () => Promise<Client>;
  readonly #leases = new Map<string, Lease>();
  readonly #listeners = new Map<string, Set<() => void>>();
  #client: Promise<Client> | undefined;
  #lastSession: string | undefined;
  #heartbeat: NodeJS.Timeout | undefined;
  #giveUp: NodeJS.Timeout | undefined;
  #failures = 0;
  #released: Promise<void> = Promise.resolve();

  constructor(connect: () => Promise<Client>) {
    this.#connect = connect;
  }

  /** Resolves once the server knows of every release so far. */
  get released(): Promise<void> {
    return this.#released;
  }

  /** Calls back on each notification, and whenever listening starts, since one may have been missed until then. */
  listen(channel: string, onHint: () => void): () => void {
    const listeners = this.#listeners.get(channel) ?? new Set();
    this.#listeners.set(channel, listeners.add(onHint));
    this.#use((client) => client.query(`LISTEN ${channel}`).catch(fail)).then(onHint, () => {});
    return () => {
      if (!listeners.delete(onHint) || listeners.size > 0) return;
      this.#listeners.delete(channel);
      if (this.#client) this.#use((client) => client.query(`UNLISTEN ${channel}`)).catch(() => {});
    };
  }

  async take(key: string): Promise<ProcessLock | undefined> {
    // The server would grant a session its own lock a second time.
    if (this.#leases.has(key)) return undefined;
    const lease: Lease = { isTaken: false, lost: new AbortController() };
    this.#leases.set(key, lease);
    try {
      await this.#use(async (client) => {
        lease.isTaken = await lock(queryOn(client), key);
      });
    } finally {
      if (!lease.isTaken) this.#leases.delete(key);
    }
    return lease.isTaken ? { release: async () => this.#release(key, lease), lost: lease.lost.signal } : undefined;
  }

  close(): void {
    this.#leases.clear();
    this.#listeners.clear();
    clearTimeout(this.#heartbeat);
    clearTimeout(this.#giveUp);
    this.#client?.then((client) => client.end()).catch(() => {});
    this.#client = undefined;
  }

  /** Does not wait for the answer, which spares each woken member a round trip. Later takes queue up behind it. */
  #release(key: string, lease: Lease): void {
    if (this.#leases.get(key) !== lease) return;
    this.#leases.delete(key);
    // If this fails the session is dropped, and the lock goes with it.
    if (this.#client) this.#released = this.#use((client) => queryOn(client)("release", key)).catch(() => {});
  }

  #lose(key: string, lease: Lease): void {
    if (!lease.isTaken || this.#leases.get(key) !== lease) return;
    this.#release(key, lease);
    lease.lost.abort(new Error("The link to PostgreSQL was down, and a lock was lost."));
  }

  /** Runs statements on the session. Each answer renews the leases. */
  async #use(work: (client: Client) => Promise<unknown>): Promise<void> {
    this.#client ??= this.#open(() => this.#drop(session));
    const session: Promise<Client> = this.#client;
    try {
      const client = await session;
      const sent = performance.now();
      await work(client);
      if (session === this.#client) this.#renew(sent);
    } catch (error) {
      this.#drop(session);
      throw error;
    }
  }

  async #open(onBreak: () => void): Promise<Client> {
    const client = await this.#connect();
    client.on("error", onBreak).on("notification", ({ channel }) => this.#hint(channel));
    // A statement under way keeps the process alive through its timeout; an idle session must not.
    (client as Client & { unref(): void }).unref();
    try {
      await this.#resume(client);
      return client;
    } catch (error) {
      void client.end();
      throw error;
    }
  }

  async #resume(client: Client): Promise<void> {
    const query = queryOn(client);
    const channels = [...this.#listeners.keys()];
    const listen = channels.map((channel) => `LISTEN ${channel}`);
    const [[session]] = await Promise.all([
      query("whoAmI"),
      client.query([`SET idle_session_timeout = ${LEASE_MS}`, ...listen].join(";")).catch(fail),
      // The server may not have noticed that the last session is dead, and then that still has our locks.
      this.#lastSession && query("endSession", this.#lastSession),
    ]);
    this.#lastSession = session;
    const taken = [...this.#leases].filter(([, lease]) => lease.isTaken);
    await Promise.all(taken.map(async ([key, lease]) => (await lock(query, key)) || this.#lose(key, lease)));
    for (const channel of channels) this.#hint(channel);
  }

  #hint(channel: string): void {
    for (const listener of this.#listeners.get(channel) ?? []) listener();
  }

  #renew(sent: number): void {
    this.#failures = 0;
    clearTimeout(this.#giveUp);
    const loseAll = (): void => {
      for (const [key, lease] of this.#leases) this.#lose(key, lease);
    };
    this.#giveUp = setTimeout(loseAll, Math.max(sent + GIVE_UP_MS - performance.now(), 0)).unref();
    this.#scheduleHeartbeat(HEARTBEAT_MS);
  }

  #drop(session: Promise<Client>): void {
    if (session !== this.#client) return;
    this.#client = undefined;
    session.then((client) => client.end()).catch(() => {});
    this.#scheduleHeartbeat(Math.min(RECONNECT_MS * this.#failures++, 1_000));
  }

  /** With no lock and no listener, the session is left to time out. */
  #scheduleHeartbeat(ms: number): void {
    clearTimeout(this.#heartbeat);
    const beat = (): void => {
      if (this.#leases.size + this.#listeners.size === 0) return;
      this.#use((client) => queryOn(client)("heartbeat")).catch(() => {});
    };
    this.#heartbeat = setTimeout(beat, ms).unref();
  }
}
