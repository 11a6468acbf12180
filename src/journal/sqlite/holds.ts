import { existsSync } from "node:fs";
import { join } from "node:path";
import Sqlite, { type Database, type Statement } from "better-sqlite3";
import type { Hold } from "../store.ts";
import { patiently, unlessBusy, whenFree } from "./busy.ts";
import { ensureFile } from "./files.ts";

/** An exclusive transaction on an empty database: the one portable way from Node to an operating system file lock. */
class FileLock {
  readonly #db: Database;
  readonly #statements = new Map<string, Statement>();

  constructor(path: string) {
    this.#db = new Sqlite(path, { timeout: 0, fileMustExist: true });
  }

  isHeld(): boolean {
    return this.#db.inTransaction || !unlessBusy(() => this.#run("PRAGMA schema_version"));
  }

  /** Undefined when only someone's probe was in the way. */
  take(): boolean | undefined {
    if (this.#db.inTransaction) return false;
    const isTaken = unlessBusy(() => {
      // Otherwise each lock would create and delete a journal file.
      if (!this.#statements.has("BEGIN EXCLUSIVE")) this.#run("PRAGMA journal_mode = MEMORY");
      this.#run("BEGIN EXCLUSIVE");
    });
    return isTaken || (this.isHeld() ? false : undefined);
  }

  release(): void {
    if (this.#db.inTransaction) this.#run("ROLLBACK");
  }

  close(): void {
    this.#db.close();
  }

  #run(sql: string): void {
    const statement = this.#statements.get(sql) ?? this.#db.prepare(sql);
    this.#statements.set(sql, statement);
    statement.run();
  }
}

/** Named locks in a folder. The system frees them when their process ends, however it ends. */
export class Holds {
  readonly #folder: string;
  readonly #locks = new Map<string, FileLock>();

  constructor(folder: string) {
    this.#folder = folder;
  }

  async take(name: string): Promise<Hold | undefined> {
    const lock = await patiently(this.#folder, () => {
      if (!this.#locks.has(name)) ensureFile(this.#pathOf(name));
      return this.#open(name);
    });
    let isMine = await whenFree(this.#folder, () => lock.take());
    if (!isMine) return undefined;
    return {
      release: async () => {
        if (isMine) lock.release();
        isMine = false;
      },
    };
  }

  held(names: readonly string[]): Promise<Set<string>> {
    const exists = (name: string): boolean => this.#locks.has(name) || existsSync(this.#pathOf(name));
    return patiently(this.#folder, () => new Set(names.filter((name) => exists(name) && this.#open(name).isHeld())));
  }

  close(): void {
    for (const lock of this.#locks.values()) lock.close();
    this.#locks.clear();
  }

  #pathOf(name: string): string {
    return join(this.#folder, `${encodeURIComponent(name)}.lock`);
  }

  #open(name: string): FileLock {
    const lock = this.#locks.get(name) ?? new FileLock(this.#pathOf(name));
    this.#locks.set(name, lock);
    return lock;
  }
}
