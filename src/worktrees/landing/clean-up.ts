import { endKilledWorkflows } from "../../journal/killed-workflows.ts";
import { isIsolated } from "../../team/landing/lookup.ts";
import { freeWorktree } from "../../team/landing/rules.ts";
import { messageOf } from "../../team/refusal.ts";
import { SYSTEM } from "../../team/roster/state.ts";
import { isLaunched } from "../../team/runs/state.ts";
import type { TeamState } from "../../team/state.ts";
import { knownTask } from "../../team/tasks/lookup.ts";
import { listOf } from "../../team/text.ts";
import { exclusively, unfinishedOperation } from "../checkout.ts";
import { changedFiles, changesNothing } from "../commits.ts";
import { headOf } from "../git.ts";
import { readFarPlace, readRecord } from "../record.ts";
import { removeThere } from "../remote/near.ts";
import { listScratch } from "../scratch.ts";
import { discard, listWorktrees, removeBranch, type Workplace, type Worktree } from "../worktree.ts";
import { openBranch } from "./branch.ts";
import { type Contents, hasLanded, leftOnBranch, withContents } from "./contents.ts";
import { reopenWorkplace } from "./loose.ts";
import type { Site } from "./site.ts";
import { saveIfLeft } from "./start.ts";

export interface CleanUpOptions {
  /** Only this owner's worktree. */
  name?: string;
  /** Ignored files are no reason to keep a worktree. Dependencies and build output never are. */
  ignored?: boolean;
  /** The caller knows that nobody is working there, whatever the journal says. */
  isUnused?: boolean;
  /** Do not look into a worktree that is in use for tasks. It stays in any case, and all its work belongs to a task. */
  isQuick?: boolean;
}

export interface Surveyed extends Worktree {
  /** Why it is kept. Empty if it can be removed, or was. */
  kept: string[];
}

const UNLANDED = "unlanded work";
const LEFT_ON_BRANCH = "commits on its branch that are not checked out";

/** Whether this reason to keep a worktree is work that a branch could hold instead. */
export function isUnlanded(reason: string): boolean {
  return reason.startsWith(UNLANDED) || reason === LEFT_ON_BRANCH;
}

/** Whether it holds work that belongs to no task, which only a merge that names its owner takes. */
export function holdsLooseWork({ kept }: Surveyed): boolean {
  return kept.some((reason) => reason.startsWith(`${UNLANDED}:`));
}

function some(what: string, paths: readonly string[]): string[] {
  return paths.length > 0 ? [`${what}: ${listOf(paths, 5)}`] : [];
}

/** Why someone may be working in this worktree. */
function usersOf(state: TeamState, name: string): string[] {
  const member = state.members.get(name);
  if (member) return isLaunched(member) && isIsolated(member) ? [`${name} is in the team`] : [];
  return state.workflows.some(({ id, status }) => status === "running" && name.startsWith(id))
    ? ["a workflow is running"]
    : [];
}

/** The files in which a worktree holds work that has neither landed nor reached the person's checkout. */
async function unlandedFiles(place: Site & Workplace, contents: Contents): Promise<string[]> {
  const { root } = place.project;
  const { record, commit, isEmpty } = contents;
  const { task_id, handedIn, saved } = record;
  if (handedIn && (await hasLanded(place, record))) return changedFiles(root, { base: handedIn, commit });
  if (isEmpty || (await changesNothing(root, contents, (await headOf(root)).commit))) return [];
  const isTakenOver =
    task_id && commit === saved && (await place.team.peek((view) => knownTask(view, task_id).status)) === "completed";
  return isTakenOver ? [] : changedFiles(root, contents);
}

/** Why removing this worktree and its branch might lose work. Not being able to tell is a reason too. */
async function doubtsAbout(site: Site, { name, lock }: Worktree, options: CleanUpOptions): Promise<string[]> {
  try {
    const workplace = await reopenWorkplace(site, name);
    if (!workplace) return [];
    const place = { ...site, ...workplace };
    const operation = unfinishedOperation(place.worktree);
    await saveIfLeft(place);
    return await withContents(
      place,
      (record) => ({ includeHidden: true, include: record?.said?.paths }),
      async (contents) => [
        ...(place.worktree.root === site.project.root ? ["it is the current folder"] : []),
        ...(lock === undefined ? [] : [`it is locked${lock && `: ${lock}`}`]),
        ...(operation ? [`a git ${operation} is under way`] : []),
        ...some(
          `${UNLANDED}${contents.record.task_id ? ` on ${contents.record.task_id}` : ""}`,
          await unlandedFiles(place, contents),
        ),
        ...((await leftOnBranch(place, contents)) ? [LEFT_ON_BRANCH] : []),
        ...some("submodules or repositories of their own", [
          ...contents.snapshot.stranded,
          ...contents.snapshot.submodules,
        ]),
        ...some("ignored files", options.ignored ? [] : contents.snapshot.ignored),
      ],
    );
  } catch (error) {
    return [`it could not be checked (${messageOf(error)})`];
  }
}

async function worktreesAt(site: Site, name: string | undefined): Promise<Worktree[]> {
  await endKilledWorkflows(site.team);
  const worktrees = (await listWorktrees(site.project, site.team.name)).filter(
    (each) => each.name === (name ?? each.name),
  );
  if (worktrees.length > 0) await openBranch(site);
  return worktrees;
}

/** The team's worktrees, each with what a clean-up would keep it for. */
export async function surveyWorktrees(site: Site, options: CleanUpOptions = {}): Promise<Surveyed[]> {
  const survey = async (worktree: Worktree): Promise<Surveyed> => {
    const users = options.isUnused ? [] : await site.team.read(({ state }) => usersOf(state, worktree.name));
    if (options.isQuick && users.length > 0 && readRecord(site.project, worktree)?.task_id) {
      return { ...worktree, kept: users };
    }
    return { ...worktree, kept: [...users, ...(await doubtsAbout(site, worktree, options))] };
  };
  return Promise.all((await worktreesAt(site, options.name)).map(survey));
}

/** Removes a worktree and its branch, here and on the host that it mirrors. The caller holds `exclusively`. */
export async function removeWorktree({ project }: Site, worktree: Worktree): Promise<void> {
  const far = readFarPlace(project, worktree);
  if (far) await removeThere(far);
  await discard(project, worktree.path);
  await removeBranch(project, worktree);
}

/** Removes the worktrees that nobody uses and that hold no unlanded work. Crewline's own go with the last of them. */
export async function cleanUpWorktrees(site: Site, options: CleanUpOptions = {}): Promise<Surveyed[]> {
  const { team, project } = site;
  const survey = await surveyWorktrees(site, options);
  // A spawn is in the journal before it takes this lock, so a worktree cannot go just as it is reused.
  return exclusively(project, async () => {
    for (const worktree of survey.filter(({ kept }) => kept.length === 0)) {
      if (!options.isUnused) worktree.kept = await team.read(({ state }) => usersOf(state, worktree.name));
      if (worktree.kept.length > 0) continue;
      await removeWorktree(site, worktree);
      await team.write(SYSTEM, (draft) => freeWorktree(draft, worktree.name));
    }
    const isIdle = await team.read(({ state }) => state.landing.changes.length === 0);
    if (isIdle && (await listWorktrees(project, team.name)).length === 0) {
      for (const { path } of await listScratch(project, team.name)) await discard(project, path);
    }
    return survey;
  });
}
