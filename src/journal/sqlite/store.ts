import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { FileLocks } from "../file-locks.ts";
import type { Commit, ProcessLock, Reader, Store } from "../store.ts";
import { patiently, withoutStack } from "./busy.ts";
import { ChangeSignal } from "./change-signal.ts";
import { Connection } from "./connection.ts";
import { openDatabase } from "./database.ts";
import { explain } from "./errors.ts";

/** One team's journal in a SQLite file. Its bell and locks live in a folder beside that file. */
export class SqliteStore implements Store {
  readonly #path: string;
  readonly #team: string;
  readonly #changes: ChangeSignal;
  readonly #locks: FileLocks;
  #connecting: Promise<Connection> | undefined;
  #connection: Connection | undefined;

  constructor(path: string, team: string) {
    // Processes that reach the file through a link must still share one bell and one set of locks.
    this.#path = existsSync(path) ? realpathSync.native(path) : path;
    this.#team = team;
    const folder = join(`${this.#path}-sync`, team);
    this.#changes = new ChangeSignal(join(folder, "bell"));
    this.#locks = new FileLocks(folder);
  }

  after(seq: number, limit: number): Promise<string[]> {
    return this.#read([], (connection) => connection.after(seq, limit));
  }

  about(subjects: readonly string[], after = 0, limit = -1): Promise<string[]> {
    return this.#read([], (connection) => connection.about(subjects, after, limit));
  }

  count(subject: string, after: number): Promise<number> {
    return this.#read(0, (connection) => connection.count(subject, after));
  }

  snapshot(): Promise<Uint8Array | undefined> {
    return this.#read(undefined, (connection) => connection.snapshot());
  }

  async transact(work: (reader: Reader) => Promise<Commit>): Promise<void> {
    const connection = this.#connection ?? (await this.#connect());
    connection.refuseIfDeleted();
    await patiently(this.#path, () => withoutStack(() => connection.begin()));
    try {
      const commit = await work(this);
      connection.commit(commit);
      if (commit.entries.length > 0) this.#changes.notify();
    } catch (error) {
      throw explain(error, this.#path);
    } finally {
      connection.rollBackIfOpen();
    }
  }

  watch(onHint: () => void): () => void {
    return this.#changes.listen(onHint);
  }

  tryLock(name: string): Promise<ProcessLock | undefined> {
    return this.#connection ? this.#locks.take(name) : this.#connect().then(() => this.tryLock(name));
  }

  held(names: readonly string[]): Promise<Set<string>> {
    return this.#locks.held(names);
  }

  async close(): Promise<void> {
    this.#changes.close();
    this.#locks.close();
    (await this.#connecting)?.close();
  }

  #connect(): Promise<Connection> {
    this.#connecting ??= openDatabase(this.#path).then(
      (db) => {
        this.#connection = new Connection(db, this.#team);
        return this.#connection;
      },
      (error: unknown) => {
        this.#connecting = undefined;
        throw error;
      },
    );
    return this.#connecting;
  }

  #read<T>(withoutJournal: T, query: (connection: Connection) => T): Promise<T> {
    const connection = this.#connection;
    if (connection) return patiently(this.#path, () => query(connection));
    if (!this.#connecting && !existsSync(this.#path)) return Promise.resolve(withoutJournal);
    return this.#connect().then(() => this.#read(withoutJournal, query));
  }
}
