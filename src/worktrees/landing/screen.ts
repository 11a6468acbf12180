// What may not be part of a change.

import { isSandboxFile } from "../../process/sandbox-files.ts";
import { Refusal } from "../../team/refusal.ts";
import { listOf, unique } from "../../team/text.ts";
import { requireSettled } from "../checkout.ts";
import { changedFiles, type Delta } from "../commits.ts";
import { generatedPart, isWithin, looksSecret } from "../file-kinds.ts";
import { attempt, entries, git } from "../git.ts";
import { treeWithout } from "../snapshot.ts";
import { broughtIn } from "../warm/index.ts";
import { branchOf, type Workplace } from "../worktree.ts";
import { ANY_MARKER, filesWith, OWN_MARKER } from "./conflicts.ts";
import type { Contents } from "./contents.ts";
import { currentBranch, type Site } from "./site.ts";

/** A worktree's contents that are fit to be a change. `commit` is still a tree. */
export interface Screened extends Delta {
  /** What would have been refused, had it not been named. */
  insisted: string[];
}

interface Objection {
  paths: string[];
  cause: string;
  fix: string;
  /** Naming the paths does not help. */
  isFinal?: true;
}

/** How HEAD's reflog says that a commit was made in this worktree, and not just reached from it. */
const MADE_HERE =
  /^(\w+) (commit|cherry-pick|revert|am|rebase.*\((pick|reword|squash|fixup|continue)\)|.*: Merge made)/gm;

/** A change is one task's own work, so a merge of some other branch must not ride along in it. */
async function refuseOthersCommits(
  { worktree, owner }: Workplace,
  { head, base }: Contents,
  tip: string,
): Promise<void> {
  if (head === base) return;
  const list = async (...args: string[]): Promise<string[]> =>
    (await git(worktree.root, ["rev-list", head, "--not", base, tip, ...args])).split("\n").filter(Boolean);
  const elsewhere = [`--exclude=${branchOf(owner)}`, "--branches", "--remotes", "--tags", "--glob=refs/crewline"];
  const [all, onlyHere] = await Promise.all([list(), list(...elsewhere)]);
  if (all.length === onlyHere.length) return;
  const { stdout } = await attempt(worktree.root, ["log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs"]);
  const own = new Set([...onlyHere, ...[...stdout.matchAll(MADE_HERE)].map(([, commit]) => commit)]);
  const foreign = all.filter((commit) => !own.has(commit)).map((commit) => commit.slice(0, 8));
  if (foreign.length === 0) return;
  throw new Refusal(
    "CHANGE_REFUSED",
    `The worktree's HEAD has commits that were made elsewhere: ${listOf(foreign, 5)}.`,
    `Undo the merge or the switch that brought them in, keeping your own edits. Your branch is ${branchOf(owner)}.`,
  );
}

/** New paths that look like dependencies or build output, unless the project tracks that folder already. */
async function newGenerated(root: string, base: string, added: readonly string[]): Promise<string[]> {
  const parts = unique(added.flatMap((path) => generatedPart(path) ?? []));
  if (parts.length === 0) return [];
  const input = parts.map((part) => `${base}:${part}\n`).join("");
  const found = (await git(root, ["cat-file", "--batch-check=tracked"], { input })).split("\n");
  return parts.filter((_, index) => found[index] !== "tracked");
}

/** Each path that differs, with the mode that it has now and git's letter for how it changed. */
async function differences(
  root: string,
  { base, commit }: Delta,
): Promise<{ mode: string; how: string; path: string }[]> {
  const fields = entries(await git(root, ["diff-tree", "-r", "-z", "--no-renames", base, commit]));
  return fields.flatMap((field, index) => {
    const [, mode = "", , , how = ""] = field.split(" ");
    return index % 2 === 0 ? { mode, how, path: fields[index + 1] ?? "" } : [];
  });
}

function refusalFor(objections: readonly Objection[], again: string): Refusal {
  const listed = objections.map(({ paths, cause, fix }) => `${cause}: ${listOf(paths, 20)}. ${fix}`);
  const isConflict = objections.some(({ cause }) => /conflict/i.test(cause));
  return new Refusal(isConflict ? "MERGE_CONFLICT" : "CHANGE_REFUSED", listed.join("\n"), again);
}

/** For the task that reconciles the team's work with the person's: the files in which theirs must be brought in. */
async function personsFiles(place: Site, { base, record }: Contents): Promise<string[]> {
  const { reconciling, base: shared } = await currentBranch(place);
  if (!reconciling || reconciling.task_id !== record.task_id) return [];
  const changedSince = (commit: string): Promise<string[]> =>
    changedFiles(place.project.root, { base: commit, commit: reconciling.onto });
  const lacking = new Set(await changedSince(base));
  return (await changedSince(shared)).filter((path) => lacking.has(path));
}

/** Leaves out what is not the author's, and refuses what the person would not want. `named` are paths that it insists on. */
export async function screen(
  place: Site & Workplace,
  contents: Contents,
  tip: string,
  named: readonly string[],
  again: string,
): Promise<Screened> {
  const { project, worktree } = place;
  const { root } = project;
  const { base, snapshot, record } = contents;
  requireSettled(worktree);
  const [theirs, changed, suspects] = await Promise.all([
    personsFiles(place, contents),
    differences(root, contents),
    changedFiles(root, contents, `-G${ANY_MARKER}|${OWN_MARKER}`),
    refuseOthersCommits(place, contents, tip),
  ]);
  const touched = changed.map(({ path }) => path);
  const own = changed.filter(({ path }) => !theirs.includes(path));
  const brought = broughtIn(worktree);
  const allAdded = own.filter(({ how }) => how === "A").map(({ path }) => path);
  // The author may have committed these with `git add --all`.
  const notOwn = new Set(allAdded.filter((path) => isWithin(path, brought) || isSandboxFile(worktree.root, path)));
  const added = allAdded.filter((path) => !notOwn.has(path));
  const commit = notOwn.size > 0 ? await treeWithout(worktree, contents.commit, [...notOwn]) : contents.commit;
  const marked = await filesWith(root, commit, OWN_MARKER, suspects);
  const unmarked = suspects.filter((path) => !marked.includes(path));

  const orName = "or name them in `paths` if they belong";
  const objections: Objection[] = [
    { paths: marked, cause: "There are still conflict markers in", fix: "Resolve them.", isFinal: true },
    {
      paths: await filesWith(root, commit, ANY_MARKER, unmarked),
      cause: "These seem to hold conflict markers",
      fix: `Resolve them, ${orName}.`,
    },
    {
      paths: record.unmarked ?? [],
      cause: "These had a conflict without markers",
      fix: "Leave each as it should be, and name it in `paths`.",
    },
    {
      paths: theirs.filter((path) => !touched.includes(path)),
      cause: "This would undo what the person has changed in",
      fix: "Bring that back, or name them in `paths` if the team's version is right.",
    },
    {
      paths: snapshot.stranded,
      cause: "Work in these submodules or nested repositories would not travel with the commit",
      fix: "Move it into the project itself, or undo it.",
      isFinal: true,
    },
    {
      paths: own.filter(({ mode }) => mode === "160000").map(({ path }) => path),
      cause: "These submodules point at another commit, which the person may not have",
      fix: "Undo that, or name them in `paths` if the commit is published.",
    },
    {
      paths: snapshot.hiddenSource,
      cause: "Git ignores these new source files, so they would be left out",
      fix: "Correct .gitignore, delete them if they are generated, or name them in `paths`.",
    },
    { paths: added.filter(looksSecret), cause: "These new files look like secrets", fix: `Delete them, ${orName}.` },
    {
      paths: unique([...snapshot.dependencies, ...(await newGenerated(root, base, added))]),
      cause: "These look like dependencies or build output",
      fix: `Delete them, ${orName}.`,
    },
  ];
  // A folder is questioned as a whole, and naming each new file in it is as good as naming it.
  const unnamed = added.filter((path) => !isWithin(path, named));
  const isNamed = (path: string): boolean =>
    isWithin(path, named) ||
    (named.some((each) => isWithin(each, [path])) && !unnamed.some((each) => isWithin(each, [path])));
  const standing = objections
    .map((each) => ({ ...each, paths: each.isFinal ? each.paths : each.paths.filter((path) => !isNamed(path)) }))
    .filter(({ paths }) => paths.length > 0);
  if (standing.length > 0) throw refusalFor(standing, again);
  return { base, commit, insisted: named.filter((path) => touched.some((each) => isWithin(each, [path]))) };
}
