import { constants, existsSync, readFileSync, rmSync, statSync } from "node:fs";
import { copyFile, mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { Refusal } from "../../team/refusal.ts";
import type { Checkout } from "../checkout.ts";
import { entries, git } from "../git.ts";
import { holdsDependencies, parentsOf, stampOf, staysInside } from "./files.ts";
import { readWarmRecord, updateWarmRecord, type WarmRecord } from "./record.ts";

const LOCAL_INSTRUCTIONS = "CLAUDE.local.md";
const PATHS_PER_CALL = 200;

type Copy = WarmRecord["copied"][number];

/** The project's ignored files that match .worktreeinclude. Folders of dependencies are not even searched. */
async function includedFiles({ root }: Checkout): Promise<string[]> {
  const patterns = join(root, ".worktreeinclude");
  if (!existsSync(patterns)) return [];
  // PowerShell's `>` writes UTF-16. Git would match nothing in that, and say nothing.
  if (/\0|\r[^\r\n]/.test(readFileSync(patterns, "utf8")))
    throw new Refusal("INVALID_CONFIG", `Git cannot read ${patterns}.`, "Save it as UTF-8, with LF or CRLF line ends.");
  const list = async (...args: string[]): Promise<string[]> =>
    entries(await git(root, ["ls-files", "-z", "--others", "--ignored", ...args]));
  const isWanted = (path: string): boolean => !parentsOf(path).some((folder) => holdsDependencies(join(root, folder)));
  const ignored = (await list("--exclude-standard", "--directory")).filter(isWanted);
  const files: string[] = [];
  while (ignored.length > 0) {
    const matches = await list(`--exclude-from=${patterns}`, "--", ...ignored.splice(0, PATHS_PER_CALL));
    for (const path of matches.filter(isWanted)) files.push(path);
  }
  return files;
}

/** The stamp of what a path leads to, if that is a file. A link is copied as its content, so that no write goes back. */
function originalStamp(file: string): string | undefined {
  const found = existsSync(file) ? statSync(file) : undefined;
  return found?.isFile() ? `${found.size} ${found.mtimeMs}` : undefined;
}

/** Brings the copies up to date with the project's files. One that was edited in the worktree is left as it is. */
export async function copyIncludes(project: Checkout, worktree: Checkout): Promise<void> {
  const instructions = [...parentsOf(project.prefix).map((folder) => `${folder}/`), ""].map(
    (at) => at + LOCAL_INSTRUCTIONS,
  );
  const wanted = new Set([...instructions, ...(await includedFiles(project))]);
  const copies = new Map(readWarmRecord(worktree).copied.map((copy) => [copy.path, copy]));
  const due: Copy[] = [];
  const before = copies.size;
  for (const path of new Set([...wanted, ...copies.keys()])) {
    if (!staysInside(worktree.root, path)) continue;
    const known = copies.get(path);
    const present = stampOf(join(worktree.root, path));
    // A copy with no stamp was cut short by a kill.
    if (present && (!known || present !== (known.copy ?? present))) continue;
    const original = wanted.has(path) ? originalStamp(join(project.root, path)) : undefined;
    if (original && !(present && known?.copy && known.original === original)) due.push({ path, original });
    if (!original && copies.delete(path)) rmSync(join(worktree.root, path), { force: true });
  }
  if (due.length === 0 && copies.size === before) return;
  // Recorded first, so that a secret is never in the worktree without being known as a copy.
  for (const copy of due) copies.set(copy.path, copy);
  updateWarmRecord(worktree, { copied: [...copies.values()] });
  for (const copy of due) {
    const target = join(worktree.root, copy.path);
    await mkdir(dirname(target), { recursive: true });
    rmSync(target, { force: true });
    await copyFile(join(project.root, copy.path), target, constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL);
    copy.copy = stampOf(target);
  }
  updateWarmRecord(worktree, { copied: [...copies.values()] });
}
