import type { TeamJournal } from "../../journal/team-journal.ts";
import { branchIn } from "../../team/landing/lookup.ts";
import type { TeamBranch } from "../../team/landing/state.ts";
import { Refusal } from "../../team/refusal.ts";
import type { Member } from "../../team/roster/state.ts";
import { type Checkout, openCheckout, repositoryId, withLock } from "../checkout.ts";
import { readFarPlace } from "../record.ts";
import { claimWorktrees } from "../relocation.ts";
import type { FarPlace } from "../remote/protocol.ts";
import { findWorktree, isWhole, openWorktree, type Workplace } from "../worktree.ts";

/** One team at work in one repository. */
export interface Site {
  team: TeamJournal;
  /** The person's checkout. */
  project: Checkout;
  repository: string;
  /** The host that runs the check, if not this one. */
  far?: FarPlace;
  signal?: AbortSignal;
}

export async function openSite(team: TeamJournal, folder: string, signal?: AbortSignal): Promise<Site> {
  const project = await openCheckout(folder);
  await claimWorktrees(project);
  const repository = await repositoryId(project);
  // The check runs in the same folder, wherever in the project a command is typed.
  const prefix = await team.peek(({ state }) => branchIn(state, repository)?.prefix);
  return { team, project: { ...project, prefix: prefix ?? project.prefix }, repository, signal };
}

/** The worktree of this name, if it has one. */
export async function workplaceIn({ team, project }: Site, name: string): Promise<Workplace | undefined> {
  const owner = { team: team.name, name };
  const found = await findWorktree(project, owner);
  if (!found || !isWhole(found)) return undefined;
  return { project, owner, worktree: await openWorktree(project, found.path), far: readFarPlace(project, owner) };
}

/** Where a teammate with a worktree works. */
export async function siteOf(
  team: TeamJournal,
  { name, run }: Member,
  signal?: AbortSignal,
): Promise<Site & Workplace> {
  if (!run) throw new Error(`${name} was not launched`);
  const site = await openSite(team, run.project, signal);
  const workplace = await workplaceIn(site, name);
  if (workplace) return { ...site, ...workplace };
  const cause = `${site.project.root} no longer has a worktree for ${name}.`;
  throw new Refusal("WORKTREE_NOT_FOUND", cause, "Ask the lead to shut you down and spawn you again.");
}

/** The team branch as it is now. Only `openBranch` makes one. */
export async function currentBranch({ team, repository }: Site): Promise<TeamBranch> {
  const branch = await team.read(({ state }) => branchIn(state, repository));
  if (!branch) throw new Error(`Team ${team.name} has no branch in this repository`);
  return branch;
}

/** The team branch moves only under this lock, so a check of its next position is not overtaken. */
export function withBranchLock<T>({ team, project }: Site, work: () => Promise<T>): Promise<T> {
  return withLock(project, `branch.${team.name}`, work);
}
