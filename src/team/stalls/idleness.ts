import { hasWakingMail } from "../mail/state.ts";
import { isAsking } from "../requests/state.ts";
import { presentMembers } from "../roster/lookup.ts";
import { type HeldLocks, lockName, statusLocks, statusOf } from "../roster/presence.ts";
import type { Member } from "../roster/state.ts";
import { isLaunched, type Launched } from "../runs/state.ts";
import { isBarred, isWanted, supervisorLock } from "../runs/status.ts";
import type { TeamState } from "../state.ts";

/** The holds that the rules of this folder need to know about. */
export function watchedLocks(state: TeamState): string[] {
  return presentMembers(state).flatMap((member) => [...statusLocks(member), lockName.listening(member.name)]);
}

/** A launched member that is between turns, and that mail would start. */
function isOnCall(state: TeamState, member: Member, held: HeldLocks): member is Launched {
  const status = statusOf(state, member, held);
  return isLaunched(member) && (status === "idle" || status === "stopped") && !isPaused(state, member, held);
}

/**
 * Known to be doing nothing, and able to hear a nudge: between turns, or waiting for mail.
 * The turns of a member that joined by itself cannot be seen, and its silence proves nothing.
 */
export function isIdle(state: TeamState, member: Member, held: HeldLocks): boolean {
  if (member.human || hasWakingMail(member) || isAsking(state, member.name)) return false;
  const status = statusOf(state, member, held);
  const isWaiting = (status === "online" || status === "working") && held.has(lockName.listening(member.name));
  return isWaiting || isOnCall(state, member, held);
}

/** A launched member that is in a turn, or about to be. */
export function isBusy(state: TeamState, member: Member, held: HeldLocks): boolean {
  const status = statusOf(state, member, held);
  if (status === "rate_limited") return !state.runtime.isStopped;
  return status === "starting" || status === "working" || (isOnCall(state, member, held) && isWanted(state, member));
}

/** A launched member whose time does not count, because nothing runs it or it may not take a turn. */
export function isPaused(state: TeamState, { run }: Member, held: HeldLocks): boolean {
  return run !== undefined && run.phase !== "failed" && (!held.has(supervisorLock(run)) || isBarred(state, run));
}
