// Commits are made and merged beside the checkouts, so nothing here changes a file or a branch.
import { Refusal } from "../team/refusal.ts";
import { excerpt, unique } from "../team/text.ts";
import { attempt, entries, git, treeOf } from "./git.ts";

const STAND_IN = {
  GIT_AUTHOR_NAME: "Crewline",
  GIT_AUTHOR_EMAIL: "crewline@localhost",
  GIT_COMMITTER_NAME: "Crewline",
  GIT_COMMITTER_EMAIL: "crewline@localhost",
};

/** What `commit`, or a tree in its place, changes in `base`. */
export interface Delta {
  base: string;
  commit: string;
}

/** Under the person's name where git knows it. `content` is a tree, or a commit to take the tree from. */
export async function makeCommit(
  cwd: string,
  content: string,
  parents: string | readonly string[],
  message: string,
  { sign = false } = {},
): Promise<string> {
  const ancestry = [parents].flat().flatMap((parent) => ["-p", parent]);
  const args = ["commit-tree", sign ? "--gpg-sign" : "--no-gpg-sign", ...ancestry, `${content}^{tree}`];
  const input = `${message.replaceAll("\0", "").trim()}\n`;
  if (sign) return git(cwd, args, { input });
  const { code, stdout } = await attempt(cwd, args, { input });
  return code === 0 ? stdout.trim() : git(cwd, args, { input, env: STAND_IN });
}

/** One answer for each of `commits`, which may repeat, from one run of git. Git starts each answer with the commit. */
async function askOfEach(cwd: string, args: string[], commits: readonly string[]): Promise<string[][]> {
  const answers = new Map<string, string[]>(commits.map((commit) => [commit, []]));
  const input = [...answers.keys()].map((commit) => `${commit}\n`).join("");
  let answer: string[] | undefined;
  for (const entry of input ? entries(await git(cwd, [...args, "--stdin"], { input })) : []) {
    if (answers.has(entry.trim())) answer = answers.get(entry.trim());
    else answer?.push(entry);
  }
  return commits.map((commit) => answers.get(commit) ?? []);
}

export async function messagesOf(cwd: string, commits: readonly string[]): Promise<string[]> {
  const args = ["rev-list", "--no-walk", "--no-commit-header", "--format=%x00%H%x00%B"];
  return (await askOfEach(cwd, args, commits)).map(([message = ""]) => `${message.trim()}\n`);
}

export async function messageOfCommit(cwd: string, commit: string): Promise<string> {
  return (await messagesOf(cwd, [commit])).join("");
}

/** The files that each commit changes in its parent. */
export function filesOfEach(cwd: string, commits: readonly string[]): Promise<string[][]> {
  return askOfEach(cwd, ["diff-tree", "-r", "--name-only", "-z"], commits);
}

export interface Merged {
  tree: string;
  /** Files on which the sides disagree. In `tree`, text files among them hold conflict markers. */
  conflicts: string[];
}

/** Conflict markers name the sides just as they are given here. */
export async function mergeTrees(cwd: string, ours: string, theirs: string): Promise<Merged> {
  const args = ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs];
  const { code, stdout, stderr } = await attempt(cwd, args);
  const [tree, ...files] = entries(stdout);
  // A conflict over a renamed folder belongs to no file.
  if (tree && code <= 1) return { tree, conflicts: code === 1 && files.length === 0 ? ["."] : unique(files) };
  const cause = `git cannot merge ${theirs}: ${excerpt(stderr, 300)}.`;
  throw new Refusal("GIT_FAILED", cause, "Check that the commit exists in this repository.");
}

/** Two commits whose only common ancestor is the delta's base, since git 2.38 cannot be told which base to use. */
export function sidesOf(cwd: string, { base, commit }: Delta, onto: string): Promise<[ours: string, theirs: string]> {
  return Promise.all([makeCommit(cwd, onto, base, "Onto"), makeCommit(cwd, commit, base, "Replayed")]);
}

/** The tree of `onto` with the delta applied. */
export async function replay(cwd: string, delta: Delta, onto: string): Promise<Merged> {
  if (delta.base !== onto) return mergeTrees(cwd, ...(await sidesOf(cwd, delta, onto)));
  return { tree: await treeOf(cwd, delta.commit), conflicts: [] };
}

/** Replays a commit under its own message. The result is `onto` itself if that has all of it already. */
export async function cherryPick(
  cwd: string,
  delta: Delta,
  onto: string,
): Promise<{ commit: string } | { conflicts: string[] }> {
  if (delta.base === delta.commit) return { commit: onto };
  if (delta.base === onto) return { commit: delta.commit };
  const [{ tree, conflicts }, before, message] = await Promise.all([
    replay(cwd, delta, onto),
    treeOf(cwd, onto),
    messageOfCommit(cwd, delta.commit),
  ]);
  if (conflicts.length > 0) return { conflicts };
  return { commit: tree === before ? onto : await makeCommit(cwd, tree, onto, message) };
}

/** Whether `onto` has all of the delta already, as it does after a squash by hand. */
export async function changesNothing(cwd: string, delta: Delta, onto: string): Promise<boolean> {
  const { tree, conflicts } = await replay(cwd, delta, onto);
  return conflicts.length === 0 && tree === (await treeOf(cwd, onto));
}

/** `filters` are further options of `git diff-tree`. */
export async function changedFiles(cwd: string, { base, commit }: Delta, ...filters: string[]): Promise<string[]> {
  return entries(await git(cwd, ["diff-tree", "-r", "--name-only", "-z", "--no-textconv", ...filters, base, commit]));
}

/** A summary, then the patch. With `paths`, only for those. */
export function diffOf(cwd: string, { base, commit }: Delta, paths: readonly string[] = []): Promise<string> {
  const format = ["--stat=120", "--patch", "--find-renames", "--no-textconv"];
  return git(cwd, ["diff-tree", "-r", ...format, base, commit, "--", ...paths]);
}
