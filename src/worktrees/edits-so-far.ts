import type { Launched } from "../team/runs/state.ts";
import { listOf } from "../team/text.ts";
import { openCheckout } from "./checkout.ts";
import { changesIn, git } from "./git.ts";
import { placesOf } from "./places.ts";

/** The uncommitted work in a member's folder, as text: the names of new files, then a diff of the others. */
export async function describeEdits(team: string, member: Launched): Promise<string> {
  const { root } = member.run.isolation ? (await placesOf(team, member)).worktree : await openCheckout(member.run.cwd);
  const { untracked } = await changesIn(root);
  const flags = ["--no-ext-diff", "--no-textconv", "--no-color", "--ignore-submodules=all"];
  const diff = await git(root, ["diff", ...flags, "HEAD", "--"]);
  return [untracked.length > 0 && `New: ${listOf(untracked, 50)}`, diff].filter(Boolean).join("\n");
}
