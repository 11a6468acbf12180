import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { replaceFile } from "../system/files.ts";
import type { Checkout } from "./checkout.ts";
import type { FarPlace } from "./remote/protocol.ts";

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

function pathOf({ commonDirectory }: Checkout, { team, name }: Owner, extension = "json"): string {
  return join(commonDirectory, "crewline", "worktrees", team, `${name}.${extension}`);
}

function read<T>(path: string): T | undefined {
  return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : undefined;
}

/** A worktree made by Crewline 0.1 has none. */
export function readRecord(project: Checkout, owner: Owner): WorktreeRecord | undefined {
  return read(pathOf(project, owner));
}

export function writeRecord(project: Checkout, owner: Owner, record: WorktreeRecord): void {
  replaceFile(pathOf(project, owner), JSON.stringify(record));
}

export function removeRecord(project: Checkout, owner: Owner): void {
  rmSync(pathOf(project, owner), { force: true });
  writeFarPlace(project, owner, undefined);
}

/** Where the owner works, if on another host. */
export function readFarPlace(project: Checkout, owner: Owner): FarPlace | undefined {
  return read(pathOf(project, owner, "remote"));
}

export function writeFarPlace(project: Checkout, owner: Owner, far: FarPlace | undefined): void {
  if (far) replaceFile(pathOf(project, owner, "remote"), JSON.stringify(far));
  else rmSync(pathOf(project, owner, "remote"), { force: true });
}
