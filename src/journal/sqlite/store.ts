import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { FileLocks } from "../../system/file-locks.ts";
import { retryWhileBusy, withoutStack } from "../../system/sqlite/busy.ts";
import { explain } from "../../system/sqlite/errors.ts";
import type { Commit, LockOptions, ProcessLock, Reader, Store } from "../store.ts";
import { ChangeSignal } from "./change-signal.ts";
import { openDatabase } from "./database.ts";
import { TeamQueries } from "./team-queries.ts";

/** A backup reads for longer than this, and must not hold up writers until it ends. */
const WAIT_FOR_READERS_MS = 2_000;

/** One team's journal in a SQLite file. Its change signal and locks live in a folder beside that file. */
export class SqliteStore implements Store {
  readonly #path: string;
  readonly #team: string;
  readonly #changes: ChangeSignal;
  readonly #locks: FileLocks;
  #connecting: Promise<TeamQueries> | undefined;
  #queries: TeamQueries | undefined;

  constructor(path: string, team: string) {
    // Processes that reach the file through a link must still share one change signal and one set of locks.
    this.#path = existsSync(path) ? realpathSync.native(path) : path;
    this.#team = team;
    const folder = join(`${this.#path}-sync`, team);
    this.#changes = new ChangeSignal(join(folder, "changes"));
    this.#locks = new FileLocks(folder);
  }

  after(seq: number, limit: number): Promise<string[]> {
    return this.#read([], (queries) => queries.after(seq, limit));
  }

  about(subjects: readonly string[], after = 0, limit = -1): Promise<string[]> {
    return this.#read([], (queries) => queries.about(subjects, after, limit));
  }

  latest(subject: string, through: number, limit: number): Promise<string[]> {
    return this.#read([], (queries) => queries.latest(subject, through, limit));
  }

  count(subject: string, after: number): Promise<number> {
    return this.#read(0, (queries) => queries.count(subject, after));
  }

  snapshot(): Promise<Uint8Array | undefined> {
    return this.#read(undefined, (queries) => queries.snapshot());
  }

  async transact(work: (reader: Reader) => Promise<Commit>): Promise<void> {
    const queries = this.#queries ?? (await this.#connect());
    queries.refuseIfDeleted();
    if (queries.isWalTooLong()) await this.#restartWal(queries);
    await retryWhileBusy(this.#path, () => withoutStack(() => queries.begin()));
    try {
      const commit = await work(this);
      queries.commit(commit);
      if (commit.entries.length > 0) this.#changes.notify();
    } catch (error) {
      throw explain(error, this.#path);
    } finally {
      queries.rollBackIfOpen();
    }
  }

  watch(onHint: () => void): () => void {
    return this.#changes.listen(onHint);
  }

  tryLock(name: string, options?: LockOptions): Promise<ProcessLock | undefined> {
    return this.#queries ? this.#locks.take(name, options) : this.#connect().then(() => this.tryLock(name, options));
  }

  held(names: readonly string[]): Promise<Set<string>> {
    return this.#locks.held(names);
  }

  discardLock(name: string): Promise<void> {
    return this.#locks.discard(name);
  }

  teams(): Promise<string[]> {
    return this.#read([], (queries) => queries.teams());
  }

  remove(): Promise<void> {
    return this.transact(async () => {
      this.#queries?.remove();
      return { entries: [] };
    });
  }

  async close(): Promise<void> {
    this.#changes.close();
    this.#locks.close();
    (await this.#connecting)?.close();
  }

  /** SQLite starts the WAL over only when nobody is reading it. With many readers, that takes a pause in writing. */
  async #restartWal(queries: TeamQueries): Promise<void> {
    const deadline = performance.now() + WAIT_FOR_READERS_MS;
    const isDone = (): boolean => !queries.isWalTooLong() || queries.restartWal();
    while (!(await retryWhileBusy(this.#path, isDone)) && performance.now() < deadline) await sleep(2);
  }

  #connect(): Promise<TeamQueries> {
    this.#connecting ??= openDatabase(this.#path).then(
      (db) => {
        this.#queries = new TeamQueries(db, this.#team);
        return this.#queries;
      },
      (error: unknown) => {
        this.#connecting = undefined;
        throw error;
      },
    );
    return this.#connecting;
  }

  #read<T>(withoutJournal: T, query: (queries: TeamQueries) => T): Promise<T> {
    const queries = this.#queries;
    if (queries) return retryWhileBusy(this.#path, () => query(queries));
    if (!this.#connecting && !existsSync(this.#path)) return Promise.resolve(withoutJournal);
    return this.#connect().then(() => this.#read(withoutJournal, query));
  }
}
