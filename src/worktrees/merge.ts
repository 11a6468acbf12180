import { existsSync } from "node:fs";
import { Refusal } from "../team/refusal.ts";
import { listOf } from "../team/text.ts";
import { type Checkout, exclusively, openCheckout, requireSettled } from "./checkout.ts";
import { adopt, advance, changedFiles, combine, snapshot, unresolvedFiles } from "./commits.ts";
import { branchAt, changesIn, commitOf, editsIn, headOf } from "./git.ts";
import { branchOf, findWorktree, type Owner, openWorktree } from "./worktree.ts";

export interface MergeOptions {
  /** Merge the branch only as far as this commit. */
  upTo?: string;
  /** Commit the worktree's edits with this message, and merge them too. */
  commitEdits?: string;
}

export interface Merged {
  branch: string;
  /** The branch that took the work, or `HEAD` if it is detached. */
  into: string;
  commit: string;
  /** Files that the merge changed. */
  files: string[];
  /** Edits in the worktree that were not merged. */
  uncommitted: string[];
}

/** Commits a worktree's edits and merges `commits` into it. Conflicts are left in the files, for its owner to resolve. */
export async function bringIn(worktree: Checkout, commits: readonly string[], message: string): Promise<string[]> {
  const head = await headOf(worktree.root);
  if ((await combine(worktree.root, head, commits, message)).commit === head) return [];
  const saved = await snapshot(worktree, "Save work in progress");
  const { commit, conflicts } = await combine(worktree.root, saved, commits, message);
  await adopt(worktree, saved);
  await advance(worktree, commit);
  return conflicts;
}

/** `a/b/c` gives `a`, `a/b` and `a/b/c`. */
function pathsTo(file: string): string[] {
  return file.split("/").map((_, index, segments) => segments.slice(0, index + 1).join("/"));
}

/**
 * The uncommitted paths that a change to `files` would run into. Git's own guard is not enough: it brings back a file
 * that the person has deleted, and drops a staged one whose folder becomes a file.
 */
async function editsInTheWay(root: string, files: readonly string[]): Promise<string[]> {
  const [changed, needed] = [new Set(files), new Set(files.flatMap(pathsTo))];
  const { uncommitted, untracked, ignored } = await changesIn(root);
  return [...uncommitted, ...untracked, ...ignored].filter(
    (edit) => needed.has(edit) || pathsTo(edit).some((path) => changed.has(path)),
  );
}

async function mergeCommit(project: Checkout, owner: Owner, tip: string): Promise<Omit<Merged, "uncommitted">> {
  const { root } = project;
  const branch = branchOf(owner);
  const into = (await branchAt(root)) ?? "HEAD";
  const head = await headOf(root);
  const { commit, conflicts } = await combine(root, head, [tip], `Merge branch '${branch}'`);
  const unresolved = conflicts.length > 0 ? conflicts : await unresolvedFiles(root, head, tip);
  if (unresolved.length > 0) {
    throw new Refusal(
      "MERGE_CONFLICT",
      `${branch} conflicts with ${into} in ${listOf(unresolved, 50)}. Nothing was changed.`,
      `Give ${owner.name} a task to resolve that, which puts the conflicts in its worktree; then merge again.`,
    );
  }
  const files = await changedFiles(root, head, commit);
  const edits = await editsInTheWay(root, files);
  if (edits.length > 0) {
    const cause = `${branch} changes ${listOf(edits, 50)}, where ${root} has uncommitted changes. Nothing was changed.`;
    throw new Refusal("UNCOMMITTED_CHANGES", cause, "Have the person commit or stash those, then merge again.");
  }
  if (commit !== head) await advance(project, commit);
  return { branch, into, commit, files };
}

/** Merges an owner's work into the checkout at `projectFolder`. A refusal leaves both exactly as they were. */
export async function mergeWorktree(projectFolder: string, owner: Owner, options: MergeOptions = {}): Promise<Merged> {
  const project = await openCheckout(projectFolder);
  return exclusively(project, async () => {
    requireSettled(project);
    const found = await findWorktree(project, owner);
    const worktree = found && existsSync(found.path) ? await openWorktree(project, found.path) : undefined;
    if (worktree?.root === project.root) {
      throw new Refusal("INVALID_TARGET", `This is ${owner.name}'s own worktree.`, "Merge from the project's folder.");
    }
    const saved = worktree && options.commitEdits ? await snapshot(worktree, options.commitEdits) : undefined;
    const latest = await (worktree ? headOf(worktree.root) : commitOf(project.root, `refs/heads/${branchOf(owner)}`));
    const tip = options.upTo ?? saved ?? latest;
    if (!tip) {
      const cause = `There is no branch ${branchOf(owner)} in ${project.root}.`;
      throw new Refusal("WORKTREE_NOT_FOUND", cause, "`crewline worktrees` lists the work that can be merged.");
    }
    const merged = await mergeCommit(project, owner, tip);
    if (worktree && saved) await adopt(worktree, saved);
    return { ...merged, uncommitted: worktree ? await editsIn(worktree.root) : [] };
  });
}
