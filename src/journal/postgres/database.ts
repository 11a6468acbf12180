import { setTimeout as sleep } from "node:timers/promises";
import { Client, type ClientBase, Pool } from "pg";
import { explain, Failure, fail, isLockTimeout, isOutage } from "./errors.ts";
import { LockSession } from "./lock-session.ts";
import { migrate } from "./migrations.ts";
import { readSettings, type Settings } from "./settings.ts";

const POOL_SIZE = 10;
/** Enough to ride out a restart. */
const RETRY_MS = 30_000;
/** A server that has never answered is more likely misnamed than restarting. */
const FIRST_RETRY_MS = 2_000;

// The server frees a silent writer's lock by its own clock. Every query is an index lookup, however small the
// tables were when it was planned.
const SET_UP = `
  SET idle_in_transaction_session_timeout = '5s'; SET lock_timeout = '7s';
  SET tcp_user_timeout = '30s'; SET tcp_keepalives_idle = 60;
  SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off;
  SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'`;

const open = new Map<string, Database>();

/** This process's connections to one database, shared by all its teams: a pool for statements, and the lock session. */
export class Database {
  readonly url: string;
  readonly lockSession = new LockSession(() => this.#connecting(() => this.#connectAlone()));
  readonly #settings: Settings;
  #pool: Pool;
  #users = 0;
  #hasAnswered = false;
  #hasJournal = false;

  private constructor(url: string) {
    this.url = url;
    this.#settings = readSettings(url);
    this.#pool = this.#newPool();
  }

  /** Connects to nothing yet. Pair each call with `leave`. */
  static join(url: string): Database {
    const database = open.get(url) ?? new Database(url);
    open.set(url, database);
    database.#users++;
    return database;
  }

  leave(): void {
    if (--this.#users > 0) return;
    open.delete(this.url);
    this.lockSession.close();
    // Not awaited: over a cut link, the goodbye would never be answered.
    void this.#pool.end();
  }

  /** Retries through an outage, and explains what it gives up on. */
  async retrying<T>(attempt: () => Promise<T>): Promise<T> {
    const start = performance.now();
    for (let pause = 10, deadline: number | undefined; ; pause = Math.min(pause * 2, 500)) {
      try {
        return await attempt();
      } catch (error) {
        deadline ??= performance.now() + RETRY_MS;
        const isInTime = performance.now() < (this.#hasAnswered ? deadline : start + FIRST_RETRY_MS);
        const mayPass = isOutage(error) || isLockTimeout(error);
        if (!mayPass || !isInTime || this.#users === 0) throw explain(error, this.url);
        await sleep(pause * (0.5 + Math.random()));
      }
    }
  }

  /** Lends a connection. After a failure its state is unknown, so it is not used again. */
  async withClient<T>(work: (client: Client) => Promise<T>): Promise<T> {
    const client = await this.#connecting(() => this.#pool.connect());
    let isSuspect = false;
    try {
      return await work(client);
    } catch (error) {
      isSuspect = error instanceof Failure;
      throw error;
    } finally {
      client.release(isSuspect);
    }
  }

  /** Whether the database holds a journal. With `create`, it will. */
  async hasJournal(client: Client, create: boolean): Promise<boolean> {
    if (!this.#hasJournal && (await migrate(client, create))) this.#hasJournal = true;
    return this.#hasJournal;
  }

  /** The driver has no `sslmode=prefer`, so the step down to a server without TLS is taken here, once. */
  async #connecting<T>(connect: () => Promise<T>): Promise<T> {
    const { config, mayBePlain } = this.#settings;
    try {
      const connection = await connect().catch(fail);
      this.#hasAnswered = true;
      return connection;
    } catch (error) {
      if (!mayBePlain || !(error instanceof Failure) || !/does not support SSL/.test(error.message)) throw error;
      if (config.ssl) {
        config.ssl = false;
        this.#pool = this.#newPool();
      }
      return this.#connecting(connect);
    }
  }

  #newPool(): Pool {
    const { config } = this.#settings;
    const pool = new Pool({ ...config, min: 1, max: POOL_SIZE, allowExitOnIdle: true, onConnect: setUp });
    // An idle connection that breaks is replaced when next needed.
    return pool.on("error", () => {});
  }

  async #connectAlone(): Promise<Client> {
    const client = new Client(this.#settings.config);
    await client.connect();
    await setUp(client);
    return client;
  }
}

async function setUp(client: ClientBase): Promise<void> {
  // The statements under way fail with the same error, and that is where it is handled.
  client.on("error", () => {});
  await client.query(SET_UP);
}
