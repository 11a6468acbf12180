import type { TeamJournal } from "../journal/team-journal.ts";
import { commitLoose } from "../worktrees/landing/loose.ts";
import { openSite } from "../worktrees/landing/site.ts";
import { leaveWorktree, type ReadyWorktree, readyWorktree } from "../worktrees/workplace.ts";
import type { Result } from "./attempt.ts";

/** Does a step in the worktree of this name and commits its edits. One that holds no work is removed afterwards. */
export async function inWorktree(
  team: TeamJournal,
  folder: string,
  name: string,
  message: string,
  work: (place: ReadyWorktree) => Promise<Result>,
): Promise<Result> {
  let result: Result;
  try {
    const place = await readyWorktree(team, folder, name);
    result = { ...(await work(place)), worktree: { name, branch: place.branch, path: place.cwd } };
    await commitLoose({ ...place, ...(await openSite(team, folder)) }, message);
  } catch (error) {
    // Edits that it has made stay, and a resumed step goes on from them.
    await leaveWorktree(team, folder, name).catch(() => {});
    throw error;
  }
  const left = await leaveWorktree(team, folder, name);
  return left?.kept.length ? result : { ...result, worktree: undefined };
}
