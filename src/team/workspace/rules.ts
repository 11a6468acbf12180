import type { Draft, View } from "../draft.ts";
import type { EventOf } from "../events.ts";
import { Refusal } from "../refusal.ts";
import type { Member } from "../roster/state.ts";
import { subject } from "../subjects.ts";
import { byteLength, didYouMean, quote } from "../text.ts";
import { type FileVersion, keyOf, type Lock, liveLocks, versionOf } from "./state.ts";

const HISTORY_LENGTH = 10;

/** One spelling for each path, whichever system typed it. It names a journal entry and never a file on disk. */
export function normalisePath(typed: string): string {
  const parts = typed
    .normalize()
    .split(/[/\\]/)
    .filter((part) => part !== "" && part !== ".");
  if (!parts.includes("..") && !/\p{Cc}/u.test(typed)) return parts.join("/");
  throw new Refusal("INVALID_ARGUMENT", `${quote(typed)} is not a workspace path.`, "Use one like reports/api.md.");
}

function newestVersion({ state }: View, path: string): FileVersion {
  const { files } = state.workspace;
  const file = files[keyOf(path)];
  if (file) return file;
  const hint = didYouMean(
    path,
    Object.values(files).map((each) => each.path),
  );
  throw new Refusal("FILE_NOT_FOUND", `The workspace has no file ${quote(path)}.`, `${hint}List its files.`);
}

function writesOf(view: View, path: string, versions: readonly number[]): EventOf<"file.written">[] {
  const subjects = versions.map((version) => subject.file(path, version));
  view.recall(subjects);
  return subjects.flatMap((each) => view.history(each)).filter((event) => event.type === "file.written");
}

export function readFile(view: View, path: string, version?: number): FileVersion & { content: string } {
  const newest = newestVersion(view, path).version;
  const [written] = writesOf(view, path, [version || newest]);
  if (written) return { ...versionOf(written), content: written.content };
  throw new Refusal("FILE_NOT_FOUND", `${quote(path)} has no version ${version}.`, `Its newest is ${newest}.`);
}

/** The latest versions, newest first. */
export function fileHistory(view: View, path: string): FileVersion[] {
  const { version } = newestVersion(view, path);
  const versions = Array.from({ length: Math.min(version, HISTORY_LENGTH) }, (_, age) => version - age);
  return writesOf(view, path, versions).map(versionOf);
}

/** The files in `folder` and below, in order of their paths. */
export function listFiles(view: View, folder: string): (FileVersion & { locked_by?: string })[] {
  const holders = new Map(liveLocks(view.state, view.now).map(({ path, holder }) => [path, holder]));
  return Object.values(view.state.workspace.files)
    .filter(({ path }) => folder === "" || `${path}/`.startsWith(`${folder}/`))
    .sort((a, b) => (a.path < b.path ? -1 : 1))
    .map((file) => ({ ...file, locked_by: holders.get(file.path) }));
}

function lockOn(view: View, path: string): Lock | undefined {
  return liveLocks(view.state, view.now).find((lock) => lock.path === path);
}

function refuseOthersLock(view: View, me: Member, path: string): void {
  const lock = lockOn(view, path);
  if (!lock || lock.holder === me.name) return;
  const seconds = Math.ceil(view.state.settings.lock_timeout_s - (view.now - Date.parse(lock.time)) / 1_000);
  const cause = `${lock.holder} has locked ${quote(path)} for another ${seconds} s.`;
  throw new Refusal("FILE_LOCKED", cause, "Ask them to unlock it, or try again later.");
}

function requireRoomFor(view: View, count: number, things: string): void {
  const limit = view.state.settings.max_workspace_files;
  if (count <= limit) return;
  const nextStep = "Reuse a path, or raise it: crewline init --set max_workspace_files=N";
  throw new Refusal("FILE_LIMIT", `That would make ${count} ${things}; the limit is ${limit}.`, nextStep);
}

/** `expected` is the version that the writer last saw, or 0 for a file that must be new. */
export function writeFile(draft: Draft, me: Member, path: string, content: string, expected?: number): FileVersion {
  const { workspace, settings } = draft.state;
  const bytes = byteLength(content);
  if (bytes > settings.max_file_bytes) {
    const cause = `The file is ${bytes} bytes; the limit is ${settings.max_file_bytes}.`;
    throw new Refusal("FILE_TOO_LARGE", cause, "Split it into several.");
  }
  refuseOthersLock(draft, me, path);
  const current = workspace.files[keyOf(path)]?.version ?? 0;
  if (expected !== undefined && expected !== current) {
    const cause = `${quote(path)} is at version ${current}, not ${expected}.`;
    throw new Refusal("FILE_STALE_VERSION", cause, "Read it again, then repeat your change if it still applies.");
  }
  if (current === 0) requireRoomFor(draft, Object.keys(workspace.files).length + 1, "files");
  return versionOf(draft.emit({ type: "file.written", path, version: current + 1, content }));
}

/** Takes or renews a lock. The file need not exist yet. */
export function lockFile(draft: Draft, me: Member, path: string): void {
  refuseOthersLock(draft, me, path);
  if (!lockOn(draft, path)) requireRoomFor(draft, liveLocks(draft.state, draft.now).length + 1, "locks");
  draft.emit({ type: "file.locked", path });
}

/** An operator may break anyone's lock. */
export function unlockFile(draft: Draft, me: Member, path: string): void {
  if (me.scope !== "operator") refuseOthersLock(draft, me, path);
  if (lockOn(draft, path)) draft.emit({ type: "file.unlocked", path });
}
