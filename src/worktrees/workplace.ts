// A worktree as the agent that is launched into it needs it.

import type { TeamJournal } from "../journal/team-journal.ts";
import { openCheckout } from "./checkout.ts";
import { openBranch } from "./landing/branch.ts";
import { cleanUpWorktrees, type Surveyed } from "./landing/clean-up.ts";
import { openSite } from "./landing/site.ts";
import { syncWorktree } from "./landing/start.ts";
import { reviewFolder } from "./scratch.ts";
import { portOf, portVariable, warmUp } from "./warm/index.ts";
import { type PreparedWorktree, prepareWorktree } from "./worktree.ts";

export interface ReadyWorktree extends PreparedWorktree {
  /** The person's branch. */
  base: string;
  port: number;
  env: NodeJS.ProcessEnv;
}

/** Makes or finds the worktree of this name, with its dependencies. With `atTip`, it is brought to the team branch's tip. */
export async function readyWorktree(
  team: TeamJournal,
  folder: string,
  name: string,
  { atTip = false, signal }: { atTip?: boolean; signal?: AbortSignal } = {},
): Promise<ReadyWorktree> {
  const site = await openSite(team, folder, signal);
  // This comes first, since it brings the worktrees of version 0.1 up to date.
  await openBranch(site);
  const prepared = await prepareWorktree(folder, { team: team.name, name });
  const { worktree } = prepared;
  if (atTip) await syncWorktree({ ...prepared, ...site }, undefined, true);
  await warmUp(team, site.project, worktree, signal);
  const { base_branch: base } = await openBranch(site);
  return { ...prepared, base, port: portOf(worktree), env: { ...process.env, ...portVariable(worktree) } };
}

/** Where a member gets copies of the changes that it reviews. Outside git there is no such folder. */
export async function reviewRoots(team: string, folder: string, name: string): Promise<string[]> {
  const project = await openCheckout(folder).catch(() => undefined);
  return project ? [reviewFolder(project, team, name)] : [];
}

/** Removes a worktree that its owner has left, unless it holds work. */
export async function leaveWorktree(team: TeamJournal, folder: string, name: string): Promise<Surveyed | undefined> {
  const [worktree] = await cleanUpWorktrees(await openSite(team, folder), { name, isUnused: true });
  return worktree;
}
