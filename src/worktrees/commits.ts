import { cp, rm } from "node:fs/promises";
import { join } from "node:path";
import { Refusal } from "../team/refusal.ts";
import { excerpt, unique } from "../team/text.ts";
import { type Checkout, requireSettled } from "./checkout.ts";
import { attempt, contains, editsIn, entries, git, headOf, nestedRepositories } from "./git.ts";

// Commits are made beside the checkout, which moves to one only when it is known to be wanted.
// Callers that move a checkout hold `exclusively`.

export interface Combined {
  commit: string;
  /** Files on which the sides disagree. In `commit`, text files among them hold conflict markers. */
  conflicts: string[];
}

/** Under the person's name where git knows it, and never signed: nobody is there to give a passphrase. */
async function makeCommit(cwd: string, tree: string, parents: readonly string[], message: string): Promise<string> {
  const isKnown = (await attempt(cwd, ["var", "GIT_COMMITTER_IDENT"])).code === 0;
  const standIn = ["AUTHOR", "COMMITTER"].flatMap((role) => [
    [`GIT_${role}_NAME`, "Crewline"],
    [`GIT_${role}_EMAIL`, "crewline@localhost"],
  ]);
  const args = ["commit-tree", "--no-gpg-sign", ...parents.flatMap((parent) => ["-p", parent]), tree];
  return git(cwd, [...args, "-m", message.replaceAll("\0", "")], isKnown ? {} : Object.fromEntries(standIn));
}

/** A commit of all that the checkout holds, untracked files too. Its files, index and branch stay as they are. */
export async function snapshot(checkout: Checkout, message: string): Promise<string> {
  const { root, gitDirectory, commonDirectory } = checkout;
  requireSettled(checkout);
  const head = await headOf(root);
  if ((await editsIn(root)).length === 0) return head;
  const env = { GIT_INDEX_FILE: join(commonDirectory, "crewline", `index.${process.pid}`) };
  try {
    // Git goes by the index's own date to notice an edit made in the same instant.
    await cp(join(gitDirectory, "index"), env.GIT_INDEX_FILE, { preserveTimestamps: true });
    const nested = await nestedRepositories(root);
    await git(root, ["add", "--all", "--", ".", ...nested.map((path) => `:(exclude,literal)${path}`)], env);
    if (nested.length > 0) await git(root, ["update-index", "--", ...nested], env);
    const tree = await git(root, ["write-tree"], env);
    return tree === (await git(root, ["rev-parse", `${head}^{tree}`])) ? head : makeCommit(root, tree, [head], message);
  } finally {
    await rm(env.GIT_INDEX_FILE, { force: true });
  }
}

/** Makes a snapshot the checkout's commit. No file changes. */
export async function adopt({ root }: Checkout, commit: string): Promise<void> {
  if (commit !== (await headOf(root))) await git(root, ["reset", "--quiet", commit, "--"]);
}

/** Merges commits into `first`, one after another, without touching any checkout. */
export async function combine(
  cwd: string,
  first: string,
  others: readonly string[],
  message: string,
): Promise<Combined> {
  let commit = first;
  const conflicts: string[] = [];
  for (const other of unique(others)) {
    if (await contains(cwd, commit, other)) continue;
    if (await contains(cwd, other, commit)) {
      commit = other;
      continue;
    }
    const args = ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", commit, other];
    const { code, stdout, stderr } = await attempt(cwd, args);
    const [tree, ...files] = entries(stdout);
    if (!tree || code > 1) {
      const cause = `git cannot merge ${other}: ${excerpt(stderr, 300)}.`;
      throw new Refusal("GIT_FAILED", cause, "Check that it exists and shares a history with this checkout.");
    }
    conflicts.push(...files);
    commit = await makeCommit(cwd, tree, [commit, other], message);
  }
  return { commit, conflicts: unique(conflicts) };
}

/** Moves a checkout forward. Git refuses, and changes nothing, if that would overwrite a file that is not committed. */
export async function advance({ root }: Checkout, commit: string): Promise<void> {
  const flags = ["--ff-only", "--commit", "--no-squash", "--no-autostash", "--no-overwrite-ignore"];
  await git(root, ["merge", "--quiet", "--no-verify-signatures", ...flags, commit]);
}

export async function changedFiles(cwd: string, from: string, to: string): Promise<string[]> {
  return entries(await git(cwd, ["diff-tree", "-r", "--name-only", "-z", from, to]));
}

/** Files in which `commit` has markers that `combine` left, and that `trunk` does not have. */
export async function unresolvedFiles(cwd: string, trunk: string, commit: string): Promise<string[]> {
  const marker = "^(<{7}|>{7}) [0-9a-f]{40}";
  const start = await git(cwd, ["merge-base", trunk, commit]);
  return entries(
    await git(cwd, ["diff-tree", "-r", "--name-only", "-z", "--no-textconv", `-G${marker}`, start, commit]),
  );
}

/** The change from one commit to another as a reviewer reads it: a summary, then the patch. */
export function diffOf(cwd: string, from: string, to: string): Promise<string> {
  return git(cwd, ["diff-tree", "-r", "--stat=120", "--patch", "--find-renames", "--no-textconv", from, to]);
}
