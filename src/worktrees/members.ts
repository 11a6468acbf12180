import { endKilledWorkflows } from "../journal/killed-workflows.ts";
import type { TeamJournal } from "../journal/team-journal.ts";
import { isIsolated } from "../team/landing/lookup.ts";
import type { Unpassed } from "../team/landing/state.ts";
import { Refusal } from "../team/refusal.ts";
import { findMember } from "../team/roster/lookup.ts";
import { isLaunched } from "../team/runs/state.ts";
import type { TeamState } from "../team/state.ts";
import { listOf } from "../team/text.ts";
import { exclusively, openCheckout } from "./checkout.ts";
import { type CleanedUp, type CleanUpOptions, doubtsAbout, removeIfSafe } from "./clean-up.ts";
import { contains } from "./git.ts";
import { type Merged, type MergeOptions, mergeWorktree } from "./merge.ts";
import { listWorktrees, type Worktree } from "./worktree.ts";

// Worktrees as the team sees them. Besides teammates, a workflow's workers have them.

export interface MergedWork extends Merged {
  member: string;
  /** Tasks that have yet to pass a gate, and whose work was left out. */
  withheld: string[];
  /** Whether the worktree was removed, since its owner is gone and nothing else is in it. */
  removed: boolean;
}

type Mergeable = MergeOptions & Pick<MergedWork, "withheld">;

/** Why someone may be working in this worktree. */
function usersOf(state: TeamState, name: string): string[] {
  const member = state.members.get(name);
  if (member) return isLaunched(member) && isIsolated(member) ? [`${name} is in the team`] : [];
  return state.workflows.some(({ status }) => status === "running") ? ["a workflow is running"] : [];
}

/** How much of a member's work is fit to merge: nothing that waits at a gate, and no edits that may be half done. */
function mergeable(state: TeamState, name: string): Mergeable {
  const member = state.members.get(name);
  const held = state.board.activeOf(name);
  const withheld = held
    .filter(({ reviewers }) => reviewers.length > 0 || state.settings.check_command)
    .map(({ id }) => id);
  if (withheld.length === 0) {
    const isAtWork = member ? held.length > 0 || member.run?.turn !== undefined : usersOf(state, name).length > 0;
    return { withheld, commitEdits: isAtWork ? undefined : `Add ${name}'s edits` };
  }
  const upTo = state.work.accepted.find((each) => each.member === name)?.commit;
  if (upTo) return { withheld, upTo };
  const cause = `${name}'s work on ${listOf(withheld)} has yet to pass its review or check.`;
  throw new Refusal("TASK_INVALID_TRANSITION", cause, "Merge once it is completed.");
}

async function worktreesOf(team: TeamJournal, cwd: string): Promise<Worktree[]> {
  await endKilledWorkflows(team);
  return (await listWorktrees(await openCheckout(cwd))).filter((worktree) => worktree.team === team.name);
}

/** The team's worktrees, each with what a clean-up would keep it for. */
export async function surveyWorktrees(team: TeamJournal, cwd: string): Promise<CleanedUp[]> {
  const project = await openCheckout(cwd);
  const survey: CleanedUp[] = [];
  for (const worktree of await worktreesOf(team, cwd)) {
    const users = await team.read(({ state }) => usersOf(state, worktree.name));
    survey.push({ ...worktree, kept: [...users, ...(await doubtsAbout(project, worktree))] });
  }
  return survey;
}

/** Removes those of the team's worktrees, or the one named, that nobody uses and that hold no work. */
export async function cleanUpTeam(
  team: TeamJournal,
  cwd: string,
  options: CleanUpOptions,
  name?: string,
): Promise<CleanedUp[]> {
  const project = await openCheckout(cwd);
  // A spawn is in the journal before it takes this lock, so a worktree cannot go just as it is reused.
  return exclusively(project, async () => {
    const results: CleanedUp[] = [];
    for (const worktree of (await worktreesOf(team, cwd)).filter((each) => each.name === (name ?? each.name))) {
      const users = await team.read(({ state }) => usersOf(state, worktree.name));
      results.push(users.length > 0 ? { ...worktree, kept: users } : await removeIfSafe(project, worktree, options));
    }
    return results;
  });
}

/** A member's first work that failed or left its review, and that has not reached the checkout by another way. */
async function firstUnpassed(team: TeamJournal, cwd: string, name: string): Promise<Unpassed | undefined> {
  for (const work of await team.peek(({ state }) => state.work.unpassed)) {
    if (work.member === name && !(await contains(cwd, "HEAD", work.commit))) return work;
  }
  return undefined;
}

function mergeableBefore({ task_id, member, branch, after }: Unpassed): Mergeable {
  if (after) return { withheld: [task_id], upTo: after };
  const cause = `${member}'s work on ${task_id} never passed its review.`;
  const nextStep = `Give ${member} a reviewed task to finish or revert it, or run: git merge ${branch}`;
  throw new Refusal("TASK_INVALID_TRANSITION", cause, nextStep);
}

export async function mergeWork(team: TeamJournal, cwd: string, typed: string): Promise<MergedWork> {
  const hasWorktree = (await worktreesOf(team, cwd)).some(({ name }) => name === typed);
  const member = await team.read(({ state }) => (hasWorktree ? typed : findMember(state, typed).name));
  const unpassed = await firstUnpassed(team, cwd, member);
  const { withheld, ...options } = unpassed
    ? mergeableBefore(unpassed)
    : await team.peek(({ state }) => mergeable(state, member));
  const merged = await mergeWorktree(cwd, { team: team.name, name: member }, options);
  const [cleaned] = await cleanUpTeam(team, cwd, {}, member);
  return { member, ...merged, withheld, removed: cleaned?.kept.length === 0 };
}
