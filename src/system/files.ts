import { chmodSync, chownSync, existsSync, mkdirSync, renameSync, rmSync, type Stats, writeFileSync } from "node:fs";
import { dirname } from "node:path";

/** Creates an empty owner-only file, and its folders, unless it exists. */
export function ensureFile(path: string): void {
  // Closing any descriptor of a file drops all of this process's locks on it, so an existing one is never opened.
  if (existsSync(path)) return;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(path, "", { flag: "a", mode: 0o600 });
}

/**
 * Writes a file in one step, creating its folders. A reader, or a crash, finds the old text or the new, and a link at
 * `path` is replaced instead of followed. The file is owner-only, unless it is to have the mode and owner of `like`.
 */
export function replaceFile(path: string, text: string, like?: Stats): void {
  const temporary = `${path}.${process.pid}-${Math.random().toString(36).slice(2)}`;
  mkdirSync(dirname(path), { recursive: true });
  try {
    writeFileSync(temporary, text, { mode: 0o600, flag: "wx", flush: true });
    if (like && process.getuid?.() === 0) chownSync(temporary, like.uid, like.gid);
    if (like) chmodSync(temporary, like.mode);
    renameSync(temporary, path);
  } finally {
    rmSync(temporary, { force: true });
  }
}
