import { accessSync, constants, existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import Sqlite, { type Database } from "better-sqlite3";
import { Refusal } from "../../team/refusal.ts";
import { patiently } from "./errors.ts";
import { FORMAT, migrate, readFormat } from "./migrations.ts";
import { refuseSharedFileSystem } from "./mounts.ts";

/** Older versions can corrupt a WAL database when one connection writes while another checkpoints. */
export const MIN_SQLITE_VERSION = "3.51.3";

/** Creates an empty owner-only file unless it exists. SQLite gives its side files the same mode. */
export function ensureFile(path: string): void {
  // Closing any descriptor of a file drops all of this process's locks on it, so an existing one is never opened.
  if (existsSync(path)) return;
  const created = mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  // Should the folder come under git later, the journal must not be committed.
  if (created && basename(dirname(path)) === ".crewline") writeFileSync(join(dirname(path), ".gitignore"), "*\n");
  writeFileSync(path, "", { flag: "a", mode: 0o600 });
}

export function sqliteVersion(db: Database): string {
  return db.prepare("SELECT sqlite_version()").pluck().get() as string;
}

export function refuseOldSqlite(version: string): void {
  const rank = (dotted: string): number => dotted.split(".").reduce((sum, part) => sum * 1_000 + Number(part), 0);
  if (rank(version) >= rank(MIN_SQLITE_VERSION)) return;
  const cause = `SQLite ${version} can corrupt a journal that has several writers.`;
  throw new Refusal("JOURNAL_UNSAFE", cause, `Reinstall Crewline to get ${MIN_SQLITE_VERSION} or later.`);
}

/** A new database would share these with whoever still has the old one open, and lose its commits. */
function refuseOrphanedSideFiles(path: string): void {
  // Checked in this order, a journal that another process is just creating never looks orphaned.
  if (!existsSync(`${path}-shm`) || existsSync(path)) return;
  const nextStep = `To start anew, delete ${path}-wal and ${path}-shm too.`;
  throw new Refusal("JOURNAL_MISSING", `${path} was deleted while in use.`, nextStep);
}

/** Opens the journal at `path`, creating and migrating it as needed. */
export function openDatabase(path: string): Promise<Database> {
  return patiently(path, () => {
    refuseOrphanedSideFiles(path);
    ensureFile(path);
    // SQLite would open a read-only file and leave read-only side files, which outlast the fix of its mode.
    accessSync(path, constants.W_OK);
    refuseSharedFileSystem(dirname(path));
    const db = new Sqlite(path, { timeout: 0, fileMustExist: true });
    try {
      refuseOldSqlite(sqliteVersion(db));
      const format = readFormat(db);
      // macOS's plain fsync stops at the drive's cache; fullfsync does nothing elsewhere.
      db.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
               PRAGMA journal_size_limit = 16777216; PRAGMA cache_size = -2000`);
      if (format < FORMAT) migrate(db);
      return db;
    } catch (error) {
      db.close();
      throw error;
    }
  });
}

/** Copies a live journal, all teams, to a new owner-only file. */
export async function backUp(path: string, destination: string): Promise<void> {
  if (!existsSync(path)) throw new Refusal("JOURNAL_MISSING", `There is no journal at ${path}.`, "Nothing was copied.");
  if (existsSync(destination)) throw new Refusal("INVALID_ARGUMENT", `${destination} exists.`, "Name a new file.");
  const db = await openDatabase(path);
  // Only a finished copy gets the name.
  const partial = `${destination}.${process.pid}.partial`;
  try {
    await patiently(destination, () => {
      ensureFile(partial);
      db.prepare("VACUUM INTO ?").run(partial);
      renameSync(partial, destination);
    });
  } finally {
    for (const path of [partial, `${partial}-journal`]) if (existsSync(path)) rmSync(path);
    db.close();
  }
}
