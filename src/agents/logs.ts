import { closeSync, createReadStream, mkdirSync, openSync, renameSync, statSync, writeSync } from "node:fs";
import { dirname, join } from "node:path";
import type { TeamJournal } from "../journal/team-journal.ts";
import { hideLikelySecrets } from "../process/secrets.ts";
import { pause } from "../system/pause.ts";
import { withoutEnvelopes } from "./transcript.ts";

const MAX_LOG_BYTES = 4 * 1024 * 1024;
const MAX_ENTRY_LENGTH = 4_000;
const FOLLOW_MS = 200;

/** Logs lie beside a SQLite journal or, for PostgreSQL, where the project's own journal would be. */
export function logFolder({ backend, name }: Pick<TeamJournal, "backend" | "name">, project: string): string {
  return join(`${backend.localPath(project)}-logs`, name);
}

export function logPath(team: TeamJournal, member: string, project = process.cwd()): string {
  return join(logFolder(team, project), `${member}.log`);
}

const sizeOf = (path: string): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

export function makeLogFolder(path: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
}

/** Opens a log to append to. A full log is first renamed to PATH.1, which replaces the older one. */
export function openLog(path: string): number {
  if (sizeOf(path) > MAX_LOG_BYTES) renameSync(path, `${path}.1`);
  return openSync(path, "a", 0o600);
}

/** Further lines are indented, so that no text can pose as an entry. */
export function appendLog(path: string, label: string, text = ""): void {
  const shown = hideLikelySecrets(withoutEnvelopes(text));
  const body = shown.length > MAX_ENTRY_LENGTH ? `${shown.slice(0, MAX_ENTRY_LENGTH)}…` : shown;
  const entry = `${new Date().toISOString().slice(0, 19)}Z ${label} ${body.replaceAll("\n", "\n    ")}`;
  try {
    const file = openLog(path);
    writeSync(file, `${entry.trimEnd()}\n`);
    closeSync(file);
  } catch {
    // A log that cannot be written is no reason to stop a teammate.
  }
}

/** The log's text so far and, with `follow`, what is added until that signal fires. */
export async function* readLog(path: string, follow?: AbortSignal): AsyncGenerator<string> {
  let start = 0;
  do {
    const size = sizeOf(path);
    if (size < start) start = 0;
    if (size > start) yield* createReadStream(path, { start, end: size - 1, encoding: "utf8" });
    start = size;
  } while (follow && (await pause(FOLLOW_MS, follow)));
}
