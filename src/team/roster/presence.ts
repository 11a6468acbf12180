import { type RunStatus, runStatus, supervisorLock } from "../runs/status.ts";
import type { TeamState } from "../state.ts";
import type { Member } from "./state.ts";

/** Locks that end with the process that has them. They show who is alive, with no need of pids or clocks. */
export const lockName = {
  /** A server is connected as this member. */
  seat: (member: string) => `seat.${member}`,
  /** Something will bring new mail to this member's attention: a wait, or a route into its terminal. */
  listening: (member: string) => `listening.${member}`,
  /** One route is showing this member its mail, so no other may. */
  mail: (member: string) => `mail.${member}`,
} as const;

/** The locks that were found taken. */
export type HeldLocks = ReadonlySet<string>;

/** The lock that tells whether mail wakes this member. */
export function wakeLock(member: Member): string {
  return member.run ? supervisorLock(member.run) : lockName.listening(member.name);
}

/** The locks that `statusOf` and `activityOf` need to know about. */
export function statusLocks(member: Member): string[] {
  if (member.left) return [];
  return [member.run ? supervisorLock(member.run) : lockName.seat(member.name), lockName.listening(member.name)];
}

export type MemberStatus = RunStatus | "invited" | "online" | "offline" | "shut_down";

export function statusOf(state: TeamState, member: Member, held: HeldLocks): MemberStatus {
  if (member.left) return "shut_down";
  if (member.run) return runStatus(state, member, member.run, held.has(supervisorLock(member.run)));
  if (statusLocks(member).some((name) => held.has(name))) return "online";
  return member.tokenHash && !member.seat ? "invited" : "offline";
}
