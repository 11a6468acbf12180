import { hostname } from "node:os";
import { branchIn, tipOf } from "../../team/landing/lookup.ts";
import { updateBranch } from "../../team/landing/rules.ts";
import type { TeamBranch } from "../../team/landing/state.ts";
import { SYSTEM } from "../../team/roster/state.ts";
import type { TeamState } from "../../team/state.ts";
import { type Checkout, openCheckout, unfinishedOperation } from "../checkout.ts";
import { commitOf, type Head, headOf } from "../git.ts";
import { pin, setRef, tipRef } from "../refs.ts";
import { passes } from "./check.ts";
import { rebaseLine } from "./line.ts";
import { migrate, oldBase } from "./migrate.ts";
import { currentBranch, type Site, withBranchLock } from "./site.ts";

/** Points the ref at the journal's tip. The caller has the branch's lock. */
export async function showTip(site: Site): Promise<void> {
  await setRef(site.project, tipRef(site.team.name), tipOf(await currentBranch(site)));
}

/** The caller has the branch's lock. */
export async function moveBranch(site: Site, update: Partial<TeamBranch>): Promise<TeamBranch> {
  const { team, project, repository } = site;
  await pin(project, team.name, tipOf({ ...(await currentBranch(site)), ...update }));
  const branch = await team.write(SYSTEM, (draft) => updateBranch(draft, repository, update));
  await showTip(site);
  return branch;
}

async function isCheckoutOf({ root, commonDirectory }: Checkout, folder: string): Promise<boolean> {
  return folder === root || (await openCheckout(folder).catch(() => undefined))?.commonDirectory === commonDirectory;
}

/** The team branch of this repository. The first call starts it from the checkout, with what version 0.1 had completed. */
export async function openBranch(site: Site): Promise<TeamBranch> {
  const { team, project, repository } = site;
  const { found, hasOldWork } = await team.read(({ state }) => ({
    found: branchIn(state, repository),
    hasOldWork: state.landing.oldHandIns.some(({ outcome }) => outcome !== "open"),
  }));
  const place = { project: project.root, host: hostname() };
  const hasMoved = found !== undefined && !(await isCheckoutOf(project, found.project));
  if (found && !hasOldWork && !hasMoved) return found;
  return withBranchLock(site, async () => {
    if (hasMoved) await team.write(SYSTEM, (draft) => updateBranch(draft, repository, place));
    if (!(await team.read(({ state }) => branchIn(state, repository)))) {
      const { commit: base, branch: base_branch } = (await oldBase(site)) ?? (await headOf(project.root));
      await pin(project, team.name, base);
      const branch = { ...place, repository, prefix: project.prefix, base_branch, base, undelivered: [] };
      await team.write(SYSTEM, (draft) => draft.emit({ type: "branch.set", branch }));
    }
    await migrate(site);
    await showTip(site);
    return currentBranch(site);
  });
}

/** Whether a worktree is at work on any task but this one. */
function isUnderWay({ landing, board }: TeamState, except: string | undefined): boolean {
  const isHeld = ({ member, task_id }: { member: string; task_id: string }): boolean =>
    task_id !== except && board.activeOf(member).some(({ id }) => id === task_id);
  return landing.serving.some(isHeld) || landing.changes.some(isHeld);
}

/** Where the branch might move to: `fresh` if nothing is under way, and `onto` if its base branch has moved. */
async function movesFor(site: Site, branch: TeamBranch, starting?: string): Promise<{ fresh?: Head; onto?: string }> {
  const { team, project } = site;
  if (unfinishedOperation(project)) return {};
  const here = await headOf(project.root);
  const isOnBase = here.branch === branch.base_branch;
  const onto = isOnBase ? here.commit : await commitOf(project.root, `refs/heads/${branch.base_branch}`);
  if (isOnBase && onto === branch.base) return {};
  // Another branch that has the undelivered work may be only a trial of it.
  const mayRestart = isOnBase || branch.undelivered.length === 0;
  const fresh = mayRestart && !(await team.peek(({ state }) => isUnderWay(state, starting))) ? here : undefined;
  return { fresh, onto: onto === branch.base || onto === branch.stuck_at ? undefined : onto };
}

/** Moves the team branch onto the person's newer commits, unless that conflicts or turns it red. The caller has its lock. */
export async function followLocked(site: Site, starting?: string): Promise<TeamBranch> {
  const { root } = site.project;
  const branch = await currentBranch(site);
  const { fresh, onto } = await movesFor(site, branch, starting);
  const moved = { stuck_at: undefined, reconciling: undefined };
  const leftOver = fresh && (await rebaseLine(root, branch, fresh.commit));
  if (leftOver && "undelivered" in leftOver && leftOver.undelivered.length === 0) {
    return moveBranch(site, { ...moved, base_branch: fresh.branch, base: fresh.commit, undelivered: [] });
  }
  if (!onto) return branch;
  const line = leftOver && onto === fresh.commit ? leftOver : await rebaseLine(root, branch, onto);
  if ("conflicts" in line || (!(await passes(site, tipOf(line))) && (await passes(site, tipOf(branch))))) {
    return moveBranch(site, { stuck_at: onto });
  }
  return moveBranch(site, { ...moved, base: line.base, undelivered: line.undelivered });
}

/** The team branch for a task that is starting: first it follows the person's branch. */
export async function followBase(site: Site, starting?: string): Promise<TeamBranch> {
  const branch = await openBranch(site);
  const { fresh, onto } = await movesFor(site, branch, starting);
  return fresh || onto ? withBranchLock(site, () => followLocked(site, starting)) : branch;
}
