import { existsSync } from "node:fs";
import { join } from "node:path";
import Sqlite, { type Database, type Statement } from "better-sqlite3";
import type { Hold } from "../store.ts";
import { ensureFile } from "./database.ts";
import { isBusy, patiently } from "./errors.ts";

/** An exclusive transaction on an empty database: the one portable way from Node to an operating system file lock. */
class FileLock {
  readonly #db: Database;
  #probe: Statement | undefined;

  constructor(path: string) {
    this.#db = new Sqlite(path, { timeout: 0, fileMustExist: true });
  }

  isHeld(): boolean {
    if (this.#db.inTransaction) return true;
    try {
      this.#probe ??= this.#db.prepare("PRAGMA schema_version");
      this.#probe.get();
      return false;
    } catch (error) {
      if (isBusy(error)) return true;
      throw error;
    }
  }

  /** Throws "busy" when only someone's probe is in the way, so that the caller tries again. */
  take(): boolean {
    if (this.#db.inTransaction) return false;
    try {
      this.#db.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
      return true;
    } catch (error) {
      if (isBusy(error) && this.isHeld()) return false;
      throw error;
    }
  }

  release(): void {
    if (this.#db.inTransaction) this.#db.exec("ROLLBACK");
  }

  close(): void {
    this.#db.close();
  }
}

/** Named locks in a folder. The system frees them when their process ends, however it ends. */
export class Holds {
  readonly #folder: string;
  readonly #locks = new Map<string, FileLock>();

  constructor(folder: string) {
    this.#folder = folder;
  }

  take(name: string): Promise<Hold | undefined> {
    return patiently(this.#folder, () => {
      if (!this.#locks.has(name)) ensureFile(this.#pathOf(name));
      const lock = this.#open(name);
      let isMine = lock.take();
      if (!isMine) return undefined;
      return {
        release: async () => {
          if (isMine) lock.release();
          isMine = false;
        },
      };
    });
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
