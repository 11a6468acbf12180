import { existsSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../team/refusal.ts";
import { listOf } from "../team/text.ts";
import { type Checkout, exclusively, openCheckout, unfinishedOperation } from "./checkout.ts";
import { attempt, changesIn, commitOf, entries, git, headOf, nestedRepositories } from "./git.ts";
import { findWorktree, type Owner, openWorktree, removeEmptyParents, trunkOf, type Worktree } from "./worktree.ts";

export interface CleanUpOptions {
  /** Files that git ignores, such as build output, are no reason to keep a worktree. */
  ignored?: boolean;
}

export interface CleanedUp extends Worktree {
  /** Why it was kept. Empty if it was removed. */
  kept: string[];
}

function some(what: string, paths: readonly string[]): string[] {
  return paths.length > 0 ? [`${what}: ${listOf(paths, 5)}`] : [];
}

/** Files that git has been told not to look at, so that `git status` cannot vouch for them. */
async function unwatchedFiles(root: string): Promise<string[]> {
  const files = entries(await git(root, ["ls-files", "-v", "-z"]));
  return files.flatMap((entry) =>
    /^[a-zS]/.test(entry) && existsSync(join(root, entry.slice(2))) ? entry.slice(2) : [],
  );
}

async function doubtsAboutFiles(checkout: Checkout, options: CleanUpOptions): Promise<string[]> {
  const { uncommitted, untracked, ignored } = await changesIn(checkout.root);
  const operation = unfinishedOperation(checkout);
  return [
    ...(operation ? [`a git ${operation} is under way`] : []),
    ...some("uncommitted changes", uncommitted),
    ...some("untracked files", untracked),
    ...some("ignored files", options.ignored ? [] : ignored),
    ...some("repositories of their own", await nestedRepositories(checkout.root)),
    ...some("files hidden from git status", await unwatchedFiles(checkout.root)),
  ];
}

/** Why removing this worktree and its branch might lose work. Not being able to tell is a reason too. */
export async function doubtsAbout(project: Checkout, tree: Worktree, options: CleanUpOptions = {}): Promise<string[]> {
  try {
    const { root } = project;
    const checkout = existsSync(tree.path) ? await openWorktree(project, tree.path) : undefined;
    const tips = [await commitOf(root, `refs/heads/${tree.branch}`), checkout && (await headOf(checkout.root))];
    const merged = [await trunkOf(project, tree.branch), await headOf(root)];
    const count = await git(root, ["rev-list", "--count", ...tips.flatMap((tip) => tip ?? []), "--not", ...merged]);
    return [
      ...(checkout?.root === root ? ["it is the current folder"] : []),
      ...(tree.lock === undefined ? [] : [`it is locked${tree.lock && `: ${tree.lock}`}`]),
      ...(count === "0" ? [] : [`${count} unmerged commit${count === "1" ? "" : "s"}`]),
      ...(checkout ? await doubtsAboutFiles(checkout, options) : []),
    ];
  } catch (error) {
    return [`it could not be checked (${messageOf(error)})`];
  }
}

/** The caller holds `exclusively`, and knows that nobody is working there. */
export async function removeIfSafe(
  project: Checkout,
  worktree: Worktree,
  options?: CleanUpOptions,
): Promise<CleanedUp> {
  const { root } = project;
  const { path, branch } = worktree;
  const kept = await doubtsAbout(project, worktree, options);
  if (kept.length > 0) return { ...worktree, kept };
  // Without --force, git looks once more for edits.
  const { code, stderr } = await attempt(root, ["worktree", "remove", path]);
  if (code !== 0) return { ...worktree, kept: [`git would not remove it (${stderr.trim()})`] };
  await attempt(root, ["branch", "-D", branch]);
  await removeEmptyParents(path);
  return { ...worktree, kept };
}

/** Removes an owner's worktree and branch if nothing can be lost. The caller knows that nobody is working there. */
export async function cleanUpWorktree(
  projectFolder: string,
  owner: Owner,
  options?: CleanUpOptions,
): Promise<CleanedUp | undefined> {
  const project = await openCheckout(projectFolder);
  return exclusively(project, async () => {
    const worktree = await findWorktree(project, owner);
    return worktree && removeIfSafe(project, worktree, options);
  });
}
