import { Refusal } from "../team/refusal.ts";
import type { Member } from "../team/roster/state.ts";
import { type Checkout, openCheckout } from "./checkout.ts";
import { findWorktree, openWorktree } from "./worktree.ts";

export interface Places {
  /** The checkout that the member was launched from. */
  project: Checkout;
  worktree: Checkout;
  branch: string;
}

/** Where a teammate with a worktree works. */
export async function placesOf(team: string, member: Member): Promise<Places> {
  if (!member.run) throw new Error(`${member.name} was not launched`);
  const project = await openCheckout(member.run.project);
  const found = await findWorktree(project, { team, name: member.name });
  if (found) return { project, worktree: await openWorktree(project, found.path), branch: found.branch };
  const cause = `${project.root} no longer has a worktree for ${member.name}.`;
  throw new Refusal("WORKTREE_NOT_FOUND", cause, "Ask the lead to shut you down and spawn you again.");
}
