import { appendFileSync, existsSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { ensureFile } from "../../system/files.ts";
import { Refusal } from "../../team/refusal.ts";

// What Crewline does to a journal's files directly, and not through SQLite.

/** A little over the 1,000 pages at which SQLite checkpoints and starts the WAL again from the top. */
const WAL_BYTES = 4_200_000;

/** Creates an empty owner-only journal unless there is one. SQLite gives its side files the same mode. */
export function ensureJournalFile(path: string): void {
  const folder = dirname(path);
  const isNewProjectFolder = basename(folder) === ".crewline" && !existsSync(folder);
  ensureFile(path);
  // Should the project come under git later, the journal must not be committed.
  if (isNewProjectFolder) writeFileSync(join(folder, ".gitignore"), "*\n");
}

/** A new database or WAL would share the `-shm` with whoever still has the old one open, and lose its commits. */
export function refuseOrphanedSideFiles(path: string): void {
  const shared = `${path}-shm`;
  // SQLite makes the `-shm` last and removes it first. Looking twice rules out a journal that is just opening or closing.
  const missing = existsSync(shared) && [path, `${path}-wal`].find((file) => !existsSync(file));
  if (!missing || !existsSync(shared) || existsSync(missing)) return;
  const nextStep = `To go on without it, delete ${path}-wal and ${shared} too.`;
  throw new Refusal("JOURNAL_MISSING", `${missing} was deleted while in use.`, nextStep);
}

/** Returns a check that the open journal's files are still there. SQLite would use deleted ones, and report success. */
export function guardAgainstDeletion(path: string): () => void {
  const inodeOf = (file: string): number | undefined => statSync(file, { throwIfNoEntry: false })?.ino;
  const [shared, wal] = [`${path}-shm`, `${path}-wal`];
  const inodes = [inodeOf(path), inodeOf(shared)];
  return () => {
    // Never stat the WAL: Linux would then keep its timestamp exact, and each fsync would take half as long again.
    if (inodeOf(path) === inodes[0] && inodeOf(shared) === inodes[1] && existsSync(wal)) return;
    throw new Refusal(
      "JOURNAL_MISSING",
      `${path} was deleted or replaced while in use.`,
      "Restart this server or command.",
    );
  };
}

/**
 * Pads the WAL with zeros, which SQLite ignores. An fsync that overwrites takes half the time of one that makes the
 * file grow. The caller must hold the write lock.
 */
export function preallocateWal(path: string): void {
  const wal = `${path}-wal`;
  try {
    const missing = WAL_BYTES - statSync(wal).size;
    if (missing > 0) appendFileSync(wal, Buffer.alloc(missing));
  } catch {
    // On a full disk, the commit that follows says so.
  }
}
