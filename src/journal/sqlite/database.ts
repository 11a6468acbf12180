import { accessSync, constants, existsSync, renameSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import type { Database } from "better-sqlite3";
import { connect } from "../../system/sqlite/addon.ts";
import { retryWhileBusy } from "../../system/sqlite/busy.ts";
import { explain } from "../../system/sqlite/errors.ts";
import { Refusal } from "../../team/refusal.ts";
import { FORMAT } from "../format.ts";
import { ensureJournalFile, refuseOrphanedSideFiles } from "./files.ts";
import { migrate, readFormat } from "./migrations.ts";
import { refuseSharedFileSystem } from "./mounts.ts";

/** Older versions can corrupt a WAL database when one connection writes while another checkpoints. */
const MIN_SQLITE_VERSION = "3.51.3";

export function sqliteVersion(db: Database): string {
  return db.prepare("SELECT sqlite_version()").pluck().get() as string;
}

export function refuseOldSqlite(version: string): void {
  const rank = (dotted: string): number => dotted.split(".").reduce((sum, part) => sum * 1_000 + Number(part), 0);
  if (rank(version) >= rank(MIN_SQLITE_VERSION)) return;
  const cause = `SQLite ${version} can corrupt a journal that has several writers.`;
  throw new Refusal("JOURNAL_UNSAFE", cause, `Reinstall Crewline to get ${MIN_SQLITE_VERSION} or later.`);
}

/** Opens the journal at `path`, creating and migrating it as needed. */
export function openDatabase(path: string): Promise<Database> {
  return retryWhileBusy(path, () => {
    refuseOrphanedSideFiles(path);
    ensureJournalFile(path);
    // SQLite would open a read-only file and leave read-only side files, which outlast the fix of its mode.
    accessSync(path, constants.W_OK);
    refuseSharedFileSystem(dirname(path));
    const db = connect(path, { timeout: 0, fileMustExist: true });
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
    await retryWhileBusy(destination, () => {
      ensureJournalFile(partial);
      db.prepare("VACUUM INTO ?").run(partial);
      renameSync(partial, destination);
    });
  } finally {
    for (const path of [partial, `${partial}-journal`]) if (existsSync(path)) rmSync(path);
    db.close();
  }
}

/** Gives the room of deleted rows back to the file system. */
export async function shrink(path: string): Promise<void> {
  const db = await openDatabase(path);
  await retryWhileBusy(path, () => db.exec("VACUUM")).finally(() => db.close());
}

/** Reads every page of the file, and throws if one is damaged. */
export function checkPages(path: string): void {
  try {
    const db = connect(path, { fileMustExist: true });
    try {
      const verdict = String(db.pragma("integrity_check(1)", { simple: true }));
      if (verdict !== "ok") throw new Error(`${path} is damaged: ${verdict.split("\n").at(-1)}`);
    } finally {
      db.close();
    }
  } catch (error) {
    throw explain(error, path);
  }
}
