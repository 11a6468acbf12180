import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Database, Statement } from "better-sqlite3";
import { ensureFile } from "./files.ts";
import { connect } from "./sqlite/addon.ts";
import { retryWhileBusy, withoutStack } from "./sqlite/busy.ts";
import { isBusy } from "./sqlite/errors.ts";

const POLL_MS = 20;

/** A named lock that ends with the process that has it. */
export interface ProcessLock {
  release(): Promise<void>;
  /** Fires if the lock is taken away, as one in PostgreSQL is when the holder's link is down. */
  readonly lost?: AbortSignal;
}

export interface LockOptions {
  /** For a name that is seldom used again: releasing the lock then leaves no file behind. */
  isTemporary?: boolean;
}

/** An exclusive transaction on an empty database: the one portable way from Node to an operating system file lock. */
class FileLock {
  isTemporary = false;
  readonly #path: string;
  readonly #statements = new Map<string, Statement>();
  #db: Database | undefined;
  #inode: number | undefined;

  constructor(path: string) {
    this.#path = path;
  }

  isHeld(): boolean {
    if (this.#db?.inTransaction) return true;
    try {
      if (!this.#open()) return false;
      this.#run("PRAGMA schema_version");
      return false;
    } catch (error) {
      if (isBusy(error)) return true;
      throw error;
    }
  }

  /** Throws as busy if only another process's `isHeld` or `discard` was in the way, so that the caller tries again. */
  take(): boolean {
    if (this.#db?.inTransaction) return false;
    while (!this.#open()) ensureFile(this.#path);
    try {
      this.#begin("EXCLUSIVE");
      // The last holder may have removed the file just before it let go.
      return this.#inode === this.#inodeNow() || this.#takeNewFile();
    } catch (error) {
      if (isBusy(error) && this.isHeld()) return false;
      throw error;
    }
  }

  release(): void {
    if (!this.#db?.inTransaction) return;
    if (this.isTemporary) this.#removeFile();
    this.#run("ROLLBACK");
  }

  /** Removes the file unless the lock is held. An immediate transaction keeps takers out, and does not show as held. */
  discard(): void {
    if (this.#db?.inTransaction || !this.#open()) return;
    try {
      this.#begin("IMMEDIATE");
      if (this.#inode === this.#inodeNow()) this.#removeFile();
    } catch (error) {
      if (!isBusy(error)) throw error;
    } finally {
      this.close();
    }
  }

  close(): void {
    this.#db?.close();
    this.#db = undefined;
    this.#statements.clear();
  }

  #begin(kind: "EXCLUSIVE" | "IMMEDIATE"): void {
    // Otherwise each lock would create and delete a journal file.
    if (!this.#statements.has(`BEGIN ${kind}`)) this.#run("PRAGMA journal_mode = MEMORY");
    this.#run(`BEGIN ${kind}`);
  }

  /** Call while the file is locked. Windows cannot remove a file that is open. */
  #removeFile(): void {
    if (process.platform !== "win32") rmSync(this.#path, { force: true });
  }

  #takeNewFile(): boolean {
    this.close();
    return this.take();
  }

  #inodeNow(): number | undefined {
    return statSync(this.#path, { throwIfNoEntry: false })?.ino;
  }

  /** Opens the file that is at the path now, unless it is open already. Returns false if there is none. */
  #open(): boolean {
    const inode = this.#inodeNow();
    if (inode !== this.#inode) this.close();
    this.#inode = inode;
    try {
      if (inode !== undefined) this.#db ??= connect(this.#path, { timeout: 0, fileMustExist: true });
    } catch (error) {
      if (this.#inodeNow() === inode) throw error;
    }
    return this.#db !== undefined;
  }

  #run(sql: string): void {
    const db = this.#db;
    if (!db) throw new Error(`${this.#path} is not open`);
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

  async take(name: string, { isTemporary = false }: LockOptions = {}): Promise<ProcessLock | undefined> {
    const lock = this.#lock(name);
    let isMine = await retryWhileBusy(this.#folder, () => lock.take());
    if (!isMine) return undefined;
    lock.isTemporary = isTemporary;
    return {
      release: async () => {
        if (isMine) lock.release();
        isMine = false;
      },
    };
  }

  held(names: readonly string[]): Promise<Set<string>> {
    return retryWhileBusy(this.#folder, () => new Set(names.filter((name) => this.#lock(name).isHeld())));
  }

  discard(name: string): Promise<void> {
    return retryWhileBusy(this.#folder, () => this.#lock(name).discard());
  }

  close(): void {
    for (const lock of this.#locks.values()) {
      lock.release();
      lock.close();
    }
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
