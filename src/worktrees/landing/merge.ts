import type { TeamJournal } from "../../journal/team-journal.ts";
import { isIsolated } from "../../team/landing/lookup.ts";
import { Refusal } from "../../team/refusal.ts";
import { findMember } from "../../team/roster/lookup.ts";
import type { TeamState } from "../../team/state.ts";
import { tipRef } from "../refs.ts";
import { branchOf } from "../worktree.ts";
import { openBranch } from "./branch.ts";
import { cleanUpWorktrees, holdsLooseWork } from "./clean-up.ts";
import { type Delivered, type DeliverOptions, deliver } from "./deliver.ts";
import { handInLoose, type LooseWork, reopenWorkplace } from "./loose.ts";
import { openSite, type Site } from "./site.ts";

export type MergeOptions = Omit<DeliverOptions, "loose">;

export interface Merged extends Delivered {
  /** Empty for the whole team. */
  member: string;
  branch: string;
  /** Tasks that worktrees are at work on, or whose changes have not landed yet. */
  withheld: string[];
  /** The member's edits outside tasks that were left out, because it is in a turn. */
  uncommitted: string[];
  /** Owners of work that belongs to no task, and that was not asked for. */
  loose: string[];
  /** Whether the member's worktree was removed, since it is gone and nothing else is in it. */
  removed: boolean;
}

function underWay({ board, members }: TeamState, name: string | undefined): string[] {
  const isMeant = (holder: string): boolean => holder === (name ?? holder) && isIsolated(members.get(holder));
  return board.active().flatMap(({ id, assignee }) => (isMeant(assignee ?? "") ? id : []));
}

/** A workflow's worker is known only by its worktree. */
async function workOf(
  site: Site,
  typed: string,
  message?: string,
): Promise<{ name: string; work?: LooseWork; left: string[] }> {
  const own = await reopenWorkplace(site, typed);
  const member = own ? undefined : await site.team.read(({ state }) => findMember(state, typed));
  if (member && !isIsolated(member)) {
    throw new Refusal("WORKTREE_NOT_FOUND", `${member.name} has no worktree.`, "Its edits are in the shared folder.");
  }
  const name = member?.name ?? typed;
  const workplace = own ?? (await reopenWorkplace(site, name));
  return { name, ...(workplace ? await handInLoose({ ...workplace, ...site }, message) : { left: [] }) };
}

/** Delivers the team's work, or one member's, into the checkout at `cwd`, and removes the worktrees that are then spent. */
export async function merge(
  team: TeamJournal,
  actor: string,
  cwd: string,
  options: MergeOptions,
  signal?: AbortSignal,
): Promise<Merged> {
  const site = await openSite(team, cwd, signal);
  await openBranch(site);
  const named = options.name === undefined ? undefined : await workOf(site, options.name, options.message);
  const name = named?.name;
  const delivered = await deliver(site, actor, { ...options, name, loose: named?.work });
  const survey = await cleanUpWorktrees({ ...site, signal: undefined }, { name, isQuick: true });
  return {
    ...delivered,
    member: name ?? "",
    branch: name ? branchOf({ team: team.name, name }) : tipRef(team.name),
    withheld: await team.peek(({ state }) => underWay(state, name)),
    uncommitted: named?.left ?? [],
    loose: name ? [] : survey.filter(holdsLooseWork).map((each) => each.name),
    removed: name !== undefined && survey[0]?.kept.length === 0,
  };
}
