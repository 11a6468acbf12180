import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Checkout } from "./checkout.ts";

/** Whose worktree is meant. The name need not be a roster member's. */
export interface Owner {
  team: string;
  name: string;
}

/** What the files in a worktree are. It is kept in the repository's git folder, where its owner cannot write. */
export interface WorktreeRecord {
  /** The commit that the work in it started from. */
  start: string;
  /** The task that the work is for. */
  task_id?: string;
  /** Conflicts that left no markers, and so must be named at hand-in. */
  unmarked?: string[];
  /** What the author said at earlier attempts to hand this task in, the refused ones too. */
  said?: { note: string; message?: string; paths: string[] };
  /** The tree that was last handed in. */
  handedIn?: string;
  /** The tree that was last saved. */
  saved?: string;
  /** Set while the files are being rewritten from one tree to the other, so that a kill can be made good. */
  moving?: { from: string; to: string };
}

function pathOf({ commonDirectory }: Checkout, { team, name }: Owner): string {
  return join(commonDirectory, "crewline", "worktrees", team, `${name}.json`);
}

/** A worktree made by Crewline 0.1 has none. */
export function readRecord(project: Checkout, owner: Owner): WorktreeRecord | undefined {
  const path = pathOf(project, owner);
  return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : undefined;
}

export function writeRecord(project: Checkout, owner: Owner, record: WorktreeRecord): void {
  const path = pathOf(project, owner);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.new`, JSON.stringify(record), { flush: true });
  renameSync(`${path}.new`, path);
}

export function removeRecord(project: Checkout, owner: Owner): void {
  rmSync(pathOf(project, owner), { force: true });
}
