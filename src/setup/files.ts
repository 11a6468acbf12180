import * as fs from "node:fs";
import { dirname, resolve } from "node:path";
import { replaceFile } from "../system/files.ts";
import { messageOf, Refusal } from "../team/refusal.ts";

const MAX_BYTES = 64 * 2 ** 20;

/** What set-up does to one file. Undefined text means that there is no file. */
export interface Change {
  readonly path: string;
  readonly before: string | undefined;
  readonly after: string | undefined;
  /** What to write in place of deleting the file, when a link leads to it. */
  readonly blank?: string;
  readonly details: readonly string[];
}

export function readText(path: string): string | undefined {
  try {
    const found = fs.statSync(path, { throwIfNoEntry: false });
    if (!found) return undefined;
    if (!found.isFile() || found.size > MAX_BYTES) throw new Error(`not a file of at most ${MAX_BYTES} bytes`);
    // Strictly, since text that was guessed at could not be written back as it was.
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(fs.readFileSync(path));
  } catch (error) {
    const nextStep = "Make it a readable UTF-8 file and try again. Nothing was changed.";
    throw new Refusal("INVALID_CONFIG", `Cannot read ${path} (${messageOf(error)}).`, nextStep);
  }
}

/** Where `path` leads, even if nothing is there yet. Dotfile managers link settings into a repository. */
function followLinks(path: string): string {
  if (!fs.lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return path;
  return followLinks(resolve(fs.realpathSync(dirname(path)), fs.readlinkSync(path)));
}

export function nearestExisting(path: string): string {
  return fs.existsSync(path) ? path : nearestExisting(dirname(path));
}

function removeEmptyFolders(folder: string, roots: readonly string[]): void {
  if (roots.includes(folder) || !fs.lstatSync(folder).isDirectory() || fs.readdirSync(folder).length > 0) return;
  fs.rmdirSync(folder);
  removeEmptyFolders(dirname(folder), roots);
}

function refuseUnlessReady({ path, before }: Change): void {
  if (readText(path) !== before) {
    throw new Refusal("CONFLICT", `Another program has just changed ${path}.`, "Try again. Nothing was changed.");
  }
  try {
    const target = followLinks(path);
    for (const place of [target, dirname(target)]) fs.accessSync(nearestExisting(place), fs.constants.W_OK);
  } catch (error) {
    const nextStep = "Make it writable, or add what --dry-run shows by hand. Nothing was changed.";
    throw new Refusal("INVALID_CONFIG", `Cannot write ${path} (${messageOf(error)}).`, nextStep);
  }
}

/** Checks every file before touching any. Folders below one of `roots` that end up empty are removed. */
export function applyChanges(changes: readonly Change[], roots: readonly string[]): void {
  const due = changes.filter(({ before, after }) => before !== after);
  for (const change of due) refuseUnlessReady(change);
  for (const { path, after, blank } of due) {
    const target = followLinks(path);
    const text = after ?? (target === path ? undefined : blank);
    if (text !== undefined) replaceFile(target, text, fs.statSync(target, { throwIfNoEntry: false }));
    else {
      fs.rmSync(path);
      removeEmptyFolders(dirname(path), roots);
    }
  }
}
