import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Sqlite, { type Database, type Statement } from "better-sqlite3";
import { patiently, withoutStack } from "./sqlite/busy.ts";
import { isBusy } from "./sqlite/errors.ts";
import { ensureFile } from "./sqlite/files.ts";
import type { ProcessLock } from "./store.ts";

const POLL_MS = 20;

/** An exclusive transaction on an empty database: the one portable way from Node to an operating system file lock. */
class FileLock {
  readonly #path: string;
  readonly #statements = new Map<string, Statement>();
  #db: Database | undefined;

  constructor(path: string) {
    this.#path = path;
  }

  isHeld(): boolean {
    if (!this.#db && !existsSync(this.#path)) return false;
    if (this.#db?.inTransaction) return true;
    try {
      this.#run("PRAGMA schema_version");
      return false;
    } catch (error) {
      if (isBusy(error)) return true;
      throw error;
    }
  }

  /** Throws as busy when only someone's probe was in the way. */
  take(): boolean {
    if (this.#db?.inTransaction) return false;
    if (!this.#db) ensureFile(this.#path);
    try {
      // Otherwise each lock would create and delete a journal file.
      if (!this.#statements.has("BEGIN EXCLUSIVE")) this.#run("PRAGMA journal_mode = MEMORY");
      this.#run("BEGIN EXCLUSIVE");
      return true;
    } catch (error) {
      if (isBusy(error) && this.isHeld()) return false;
      throw error;
    }
  }

  release(): void {
    if (this.#db?.inTransaction) this.#run("ROLLBACK");
  }

  close(): void {
    this.#db?.close();
  }

  #run(sql: string): void {
    this.#db ??= new Sqlite(this.#path, { timeout: 0, fileMustExist: true });
    const db = this.#db;
    withoutStack(() => {
      const statement = this.#statements.get(sql) ?? db.prepare(sql);
      this.#statements.set(sql, statement);
      statement.run();
    });
  }
}

/** Named locks in a folder. The system frees them when their process ends, however it ends. */
export class FileLocks {
  readonly #folder: string;
  readonly #locks = new Map<string, FileLock>();

  constructor(folder: string) {
    this.#folder = folder;
  }

  async take(name: string): Promise<ProcessLock | undefined> {
    const lock = this.#lock(name);
    let isMine = await patiently(this.#folder, () => lock.take());
    if (!isMine) return undefined;
    return {
      release: async () => {
        if (isMine) lock.release();
        isMine = false;
      },
    };
  }

  held(names: readonly string[]): Promise<Set<string>> {
    return patiently(this.#folder, () => new Set(names.filter((name) => this.#lock(name).isHeld())));
  }

  close(): void {
    for (const lock of this.#locks.values()) lock.close();
    this.#locks.clear();
  }

  #lock(name: string): FileLock {
    const lock = this.#locks.get(name) ?? new FileLock(join(this.#folder, `${encodeURIComponent(name)}.lock`));
    this.#locks.set(name, lock);
    return lock;
  }
}

/** Waits for the lock `name` in `folder`, and runs `work` while no other caller on this host does. It cannot be nested. */
export async function withFileLock<T>(folder: string, name: string, work: () => Promise<T>): Promise<T> {
  const locks = new FileLocks(folder);
  try {
    while (!(await locks.take(name))) await sleep(POLL_MS);
    return await work();
  } finally {
    locks.close();
  }
}
