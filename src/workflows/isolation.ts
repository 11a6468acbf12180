import { exclusively, openCheckout } from "../worktrees/checkout.ts";
import { cleanUpWorktree } from "../worktrees/clean-up.ts";
import { adopt, snapshot } from "../worktrees/commits.ts";
import { type Owner, openWorktree, type PreparedWorktree, prepareWorktree } from "../worktrees/worktree.ts";
import type { Result } from "./attempt.ts";

/** Does a step in the owner's worktree and commits its edits. A worktree that holds no work is removed afterwards. */
export async function inWorktree(
  folder: string,
  owner: Owner,
  message: string,
  work: (place: PreparedWorktree) => Promise<Result>,
): Promise<Result> {
  const place = await prepareWorktree(folder, owner);
  let result: Result;
  try {
    result = await work(place);
    const checkout = await openWorktree(await openCheckout(folder), place.path);
    await exclusively(checkout, async () => adopt(checkout, await snapshot(checkout, message)));
  } catch (error) {
    // Edits that it has made stay, and a resumed step goes on from them.
    await cleanUpWorktree(folder, owner).catch(() => {});
    throw error;
  }
  const left = await cleanUpWorktree(folder, owner);
  const { name, branch, cwd: path } = place;
  return left?.kept.length ? { ...result, worktree: { name, branch, path } } : result;
}
