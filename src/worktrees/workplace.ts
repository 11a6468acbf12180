// A worktree as the agent that is launched into it needs it.

import type { TeamJournal } from "../journal/team-journal.ts";
import type { Remote } from "../team/runs/state.ts";
import { openCheckout } from "./checkout.ts";
import { openBranch } from "./landing/branch.ts";
import { cleanUpWorktrees, type Surveyed } from "./landing/clean-up.ts";
import { openSite, type Site } from "./landing/site.ts";
import { syncWorktree } from "./landing/start.ts";
import { placeOn, warmUpThere } from "./remote/near.ts";
import { reviewFolder } from "./scratch.ts";
import { portOf, portVariable, warmUp } from "./warm/index.ts";
import { type PreparedWorktree, prepareWorktree } from "./worktree.ts";

export interface ReadyWorktree extends PreparedWorktree {
  /** The person's branch. */
  base: string;
  port: number;
  env: NodeJS.ProcessEnv;
}

interface Readying {
  /** Bring it to the team branch's tip. */
  atTip?: boolean;
  signal?: AbortSignal;
}

/** Makes or finds the worktree of this name: on this host, or on `remote` with a mirror here. */
async function placeWorktree(
  team: TeamJournal,
  folder: string,
  name: string,
  { atTip, signal }: Readying,
  remote?: Remote,
): Promise<Site & PreparedWorktree & { base: string }> {
  const site = await openSite(team, folder, signal);
  // This comes first, since it brings the worktrees of version 0.1 up to date.
  await openBranch(site);
  const place = { ...(await prepareWorktree(folder, { team: team.name, name })), ...site };
  if (remote || place.far) place.far = await placeOn(place, remote);
  if (atTip) await syncWorktree(place, undefined, true);
  return { ...place, base: (await openBranch(site)).base_branch };
}

/** The worktree of this name, with its dependencies. */
export async function readyWorktree(
  team: TeamJournal,
  folder: string,
  name: string,
  options: Readying = {},
): Promise<ReadyWorktree> {
  const place = await placeWorktree(team, folder, name, options);
  const { project, worktree } = place;
  await warmUp(team, project, worktree, options.signal);
  return { ...place, port: portOf(worktree), env: { ...process.env, ...portVariable(worktree) } };
}

/** `readyWorktree`, on another host. The paths and the port are that host's. */
export async function readyRemoteWorktree(
  team: TeamJournal,
  folder: string,
  name: string,
  remote: Remote,
  options: Readying,
): Promise<Pick<ReadyWorktree, "cwd" | "writableRoots" | "base" | "port"> & { project: string }> {
  const { far, base, ...place } = await placeWorktree(team, folder, name, options, remote);
  if (!far) throw new Error(`${name} has no place on ${remote.host}`);
  return { ...(await warmUpThere(place, far)), base };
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
