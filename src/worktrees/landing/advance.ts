// Moving the person's checkout forward: all the way, or not at all.

import { existsSync, lstatSync, rmSync } from "node:fs";
import { join } from "node:path";
import { messageOf, Refusal } from "../../team/refusal.ts";
import { listOf } from "../../team/text.ts";
import { type Checkout, requireSettled } from "../checkout.ts";
import { changedFiles } from "../commits.ts";
import { asEntries, type GitOptions, git, type Head, headOf, statusOf } from "../git.ts";
import { parentsOf } from "../warm/files.ts";

/** `a/b/c` gives `a`, `a/b` and `a/b/c`. */
function pathsTo(file: string): string[] {
  return [...parentsOf(file), file];
}

/**
 * Refuses if a change to `files` would run into uncommitted ones. Git's own guard is not enough: it brings back a file
 * that the person has deleted, and drops a staged one whose folder becomes a file.
 */
export async function requireNoEditsIn({ root }: Checkout, files: readonly string[]): Promise<void> {
  const [changed, needed] = [new Set(files), new Set(files.flatMap(pathsTo))];
  const { uncommitted, untracked, ignored } = await statusOf(root, "all");
  const inIgnoredFolder = files.filter((file) =>
    ignored.some((folder) => folder.endsWith("/") && file.startsWith(folder)),
  );
  const edits = [
    ...[...uncommitted, ...untracked, ...ignored].filter(
      (edit) => needed.has(edit) || pathsTo(edit).some((path) => changed.has(path)),
    ),
    ...inIgnoredFolder.filter((file) => existsSync(join(root, file))),
  ];
  if (edits.length === 0) return;
  const cause = `The work changes ${listOf(edits, 50)}, where ${root} has uncommitted changes. Nothing was changed.`;
  throw new Refusal("UNCOMMITTED_CHANGES", cause, "Have the person commit or stash those, then merge again.");
}

/** Undoes a merge that stopped half way. None of its files had edits of the person's. */
async function putBack({ root }: Checkout, head: string, commit: string): Promise<void> {
  // A second Ctrl-C must not stop this half way too.
  const options = (paths: readonly string[] = []): GitOptions => ({
    input: asEntries(paths),
    signal: new AbortController().signal,
  });
  const delta = { base: head, commit };
  const added = await changedFiles(root, delta, "--diff-filter=A");
  if ((await headOf(root)).commit === commit) await git(root, ["update-ref", "HEAD", head, commit], options());
  await git(root, ["update-index", "--force-remove", "-z", "--stdin"], options(added));
  for (const path of added) if (!isFolder(join(root, path))) rmSync(join(root, path), { force: true });
  const others = new Set(await changedFiles(root, delta, "--diff-filter=a"));
  const touched = (await statusOf(root, "normal")).uncommitted.filter((path) => others.has(path));
  const restore = [
    "restore",
    `--source=${head}`,
    "--staged",
    "--worktree",
    "--pathspec-from-file=-",
    "--pathspec-file-nul",
  ];
  if (touched.length > 0) await git(root, restore, options(touched));
}

function isFolder(path: string): boolean {
  try {
    return lstatSync(path).isDirectory();
  } catch {
    // Nothing is there to remove.
    return true;
  }
}

/** Fast-forwards the checkout from `head`. If git fails or `signal` fires meanwhile, the checkout is as it was. */
export async function advance(
  project: Checkout,
  head: Head,
  commit: string,
  files: readonly string[],
  signal = new AbortController().signal,
): Promise<void> {
  const { root } = project;
  const now = await headOf(root);
  requireSettled(project);
  if (now.commit !== head.commit || now.branch !== head.branch) {
    throw new Refusal("GIT_BUSY", `The HEAD of ${root} moved meanwhile. Nothing was changed.`, "Merge again.");
  }
  await requireNoEditsIn(project, files);
  const interrupted = new Refusal("INTERRUPTED", "The merge was interrupted. Nothing was changed.", "Merge again.");
  if (signal.aborted) throw interrupted;
  const flags = ["--ff-only", "--commit", "--no-squash", "--no-autostash", "--no-overwrite-ignore"];
  try {
    await git(root, ["merge", "--quiet", "--no-verify-signatures", ...flags, commit], { signal, env: { LC_ALL: "C" } });
  } catch (error) {
    // Git stops before it writes anything if a file is in its way, or if another git has the index.
    if (!/would be overwritten|index\.lock|fast-forward/.test(messageOf(error)))
      await putBack(project, head.commit, commit);
    throw signal.aborted ? interrupted : error;
  }
}
