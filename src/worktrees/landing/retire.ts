// The end of a job in one repository: what has not reached the person, and clearing away the rest.

import { rmSync } from "node:fs";
import { join } from "node:path";
import { branchIn, tipOf } from "../../team/landing/lookup.ts";
import { Refusal } from "../../team/refusal.ts";
import { listOf } from "../../team/text.ts";
import { type Checkout, exclusively } from "../checkout.ts";
import { changesNothing, makeCommit } from "../commits.ts";
import { commitOf, git, headOf, isBranchName } from "../git.ts";
import { readRecord } from "../record.ts";
import { refsOf } from "../refs.ts";
import { listScratch } from "../scratch.ts";
import { branchOf, discard, listWorktrees } from "../worktree.ts";
import { isUnlanded, removeWorktree, surveyWorktrees } from "./clean-up.ts";
import { leftOnBranch, withContents } from "./contents.ts";
import { reopenWorkplace } from "./loose.ts";
import type { Site } from "./site.ts";
import { trainFolder } from "./train.ts";

/** Work that ending the job would put out of sight. */
export interface Undelivered {
  what: string;
  /** Ends the name of the branch that keeps it. */
  suffix: string;
  commit(): Promise<string>;
}

async function listRefs({ root }: Checkout, format: string, ...filters: string[]): Promise<string[]> {
  return (await git(root, ["for-each-ref", `--format=${format}`, ...filters])).split("\n").filter(Boolean);
}

/** Whether the person has these commits: merged by hand, on a branch of their own, or pushed. */
async function isElsewhere({ project }: Site, base: string, commit: string): Promise<boolean> {
  const holders = await listRefs(project, "%(refname)", `--contains=${commit}`, "refs/heads", "refs/remotes");
  if (holders.some((ref) => !ref.startsWith("refs/heads/crewline/"))) return true;
  return changesNothing(project.root, { base, commit }, (await headOf(project.root)).commit);
}

async function leftInWorktrees(site: Site): Promise<Undelivered[]> {
  const prefix = `refs/heads/${branchOf({ team: site.team.name, name: "" })}`;
  // A branch whose folder has gone would be picked up by the next job's teammate of that name.
  for (const ref of await listRefs(site.project, "%(refname)", prefix))
    await reopenWorkplace(site, ref.slice(prefix.length));
  const found: Undelivered[] = [];
  for (const { name, path, kept } of await surveyWorktrees(site, { isUnused: true, ignored: true })) {
    const obstacles = kept.filter((reason) => !isUnlanded(reason));
    if (obstacles.length > 0) {
      throw new Refusal("WORKTREE_IN_USE", `${path} cannot be removed: ${obstacles.join("; ")}.`, "See to that first.");
    }
    const workplace = kept.length > 0 && (await reopenWorkplace(site, name));
    if (!workplace) continue;
    const place = { ...site, ...workplace };
    const commit = (): Promise<string> =>
      withContents(
        place,
        (record) => ({ includeHidden: true, include: record?.said?.paths }),
        async (contents) => {
          const parents = [contents.head, (await leftOnBranch(place, contents)) ?? []].flat();
          return makeCommit(site.project.root, contents.commit, parents, `Unfinished work of ${name}`);
        },
      );
    found.push({ what: `${name}'s worktree holds ${kept.join(" and ")}`, suffix: `-${name}`, commit });
  }
  return found;
}

export async function undeliveredIn(site: Site): Promise<Undelivered[]> {
  const found = await leftInWorktrees(site);
  const { team, project, repository } = site;
  const { branch, work } = await team.read(({ state }) => {
    const saved = state.landing.saved.filter(({ task_id = "", resumable }) => resumable && state.board.get(task_id));
    return { branch: branchIn(state, repository), work: [...state.landing.changes, ...saved] };
  });
  const owners = found.map(({ suffix }) => suffix.slice(1));
  const inWorktrees = owners.map((name) => readRecord(project, { team: team.name, name })?.task_id);
  for (const { task_id, base, commit } of work.filter((each) => each.repository === repository)) {
    if (base === commit || inWorktrees.includes(task_id)) continue;
    found.push({
      what: `the work on ${task_id} has not landed`,
      suffix: `-${commit.slice(0, 8)}`,
      // Work that is in conflict is saved as a tree.
      commit: async () =>
        (await commitOf(project.root, commit)) ??
        makeCommit(project.root, commit, base, `Unfinished work on ${task_id}`),
    });
  }
  if (!branch?.undelivered.length || branch.pushed?.tip === tipOf(branch)) return found;
  if (await isElsewhere(site, branch.base, tipOf(branch))) return found;
  const what = `landed and not merged: ${listOf(branch.undelivered.map(({ task_id }) => task_id))}`;
  return [{ what, suffix: "", commit: async () => tipOf(branch) }, ...found];
}

/** Refuses a name that git would not take, or that would move a branch of the person's. */
export async function requireFreeBranches(
  { project }: Site,
  name: string,
  work: readonly Undelivered[],
): Promise<void> {
  for (const branch of work.map(({ suffix }) => name + suffix)) {
    const ref = `refs/heads/${branch}`;
    const isValid = !/^(-|crewline\/)/.test(branch) && (await isBranchName(project.root, branch));
    if (isValid && !(await commitOf(project.root, ref))) continue;
    const cause = isValid ? `The branch ${branch} exists.` : `A branch cannot be named ${branch}.`;
    throw new Refusal("INVALID_ARGUMENT", cause, "Give --keep another name.");
  }
}

/** Returns the branches that it made. */
export async function keepOnBranches({ project }: Site, name: string, work: readonly Undelivered[]): Promise<string[]> {
  for (const { suffix, commit } of work)
    await git(project.root, ["branch", "--no-track", name + suffix, await commit()]);
  return work.map(({ suffix }) => name + suffix);
}

/** Removes every worktree of the team, whatever it holds. Returns how many were teammates'. */
export function removeWorktrees(site: Site): Promise<number> {
  const { team, project } = site;
  return exclusively(project, async () => {
    const worktrees = await listWorktrees(project, team.name);
    for (const worktree of worktrees) await removeWorktree(site, worktree);
    for (const { path } of await listScratch(project, team.name)) await discard(project, path);
    for (const path of [join("worktrees", team.name), join("passed", team.name), `${team.name}.asked-for-setup`]) {
      rmSync(join(project.commonDirectory, "crewline", path), { recursive: true, force: true });
    }
    rmSync(trainFolder(project, team.name), { recursive: true, force: true });
    return worktrees.length;
  });
}

/** Moves a team's refs to its archive's name or, without one, lets git collect the commits that they kept. */
export async function moveRefs(project: Checkout, team: string, archive?: string): Promise<void> {
  const commands = (await listRefs(project, "%(refname) %(objectname)", `${refsOf(team)}/`)).flatMap((line) => [
    ...(archive ? [`update ${refsOf(archive)}${line.slice(refsOf(team).length)}\n`] : []),
    `delete ${line}\n`,
  ]);
  await git(project.root, ["update-ref", "--stdin"], { input: commands.join("") });
}
