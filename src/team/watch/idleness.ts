import { hasWakingMail } from "../mail/state.ts";
import { presentMembers } from "../roster/lookup.ts";
import { type Held, hold, statusHolds, statusOf } from "../roster/presence.ts";
import type { Member } from "../roster/state.ts";
import type { TeamState } from "../state.ts";

/** The holds that the rules of this folder need to know about. */
export function watchedHolds(state: TeamState): string[] {
  return presentMembers(state).flatMap((member) => [...statusHolds(member), hold.listening(member.name)]);
}

export function isAsking({ requests }: TeamState, member: Member): boolean {
  return [...requests.values()].some((request) => request.member === member.name);
}

/**
 * Known to be doing nothing, and able to hear a nudge: between turns, or waiting for mail.
 * The turns of a member that joined by itself cannot be seen, and its silence proves nothing.
 */
export function isIdle(state: TeamState, member: Member, held: Held): boolean {
  if (member.human || hasWakingMail(member) || isAsking(state, member)) return false;
  const status = statusOf(state, member, held);
  return status === "idle" || ((status === "online" || status === "working") && held.has(hold.listening(member.name)));
}

/** A launched member that is in a turn, or about to be. */
export function isBusy(state: TeamState, member: Member, held: Held): boolean {
  const status = statusOf(state, member, held);
  if (status === "idle") return hasWakingMail(member);
  return status === "starting" || status === "working" || status === "rate_limited";
}

/** A launched member whose time does not count, because nothing runs it. */
export function isPaused(state: TeamState, member: Member, held: Held): boolean {
  return statusOf(state, member, held) === "stopped";
}
