import { hasUnread } from "../mail/state.ts";
import { isLaunched } from "../runs/state.ts";
import { isWanted, type RunStatus, runStatus, supervisorLock } from "../runs/status.ts";
import type { TeamState } from "../state.ts";
import { type Member, USER } from "./state.ts";

/** Names of holds: locks that a process keeps while it lives, which is how life is told without pids or clocks. */
export const lockName = {
  /** A server is connected as this member. */
  seat: (member: string) => `seat.${member}`,
  /** Something will bring new mail to this member's attention: a wait, or a route into its terminal. */
  listening: (member: string) => `listening.${member}`,
  /** One route is showing this member its mail, so no other may. */
  mail: (member: string) => `mail.${member}`,
} as const;

/** The holds that were found taken. */
export type HeldLocks = ReadonlySet<string>;

/** The hold that tells whether mail wakes this member. */
export function wakeLock(member: Member): string {
  return member.run ? supervisorLock(member.run) : lockName.listening(member.name);
}

/** The holds that `statusOf` needs to know about. */
export function statusLocks(member: Member): string[] {
  if (member.left) return [];
  return member.run ? [supervisorLock(member.run)] : [lockName.seat(member.name), lockName.listening(member.name)];
}

export type MemberStatus = RunStatus | "invited" | "online" | "offline" | "shut_down";

export function statusOf(state: TeamState, member: Member, held: HeldLocks): MemberStatus {
  if (member.left) return "shut_down";
  if (member.run) return runStatus(state, member, member.run, held.has(supervisorLock(member.run)));
  if (statusLocks(member).some((name) => held.has(name))) return "online";
  return member.tokenHash && !member.seat ? "invited" : "offline";
}

/** Whether waiting for this member can lead anywhere. */
export function isAtWork(state: TeamState, member: Member, held: HeldLocks): boolean {
  const status = statusOf(state, member, held);
  if (member.name === USER || status === "shut_down") return false;
  const hasWork = state.board.activeOf(member.name).length > 0;
  const mayFindWork = (): boolean => state.board.claimableBy(member.name).next().done === false;
  switch (status) {
    case "starting":
    case "working":
    case "waiting_for_approval":
    case "rate_limited":
      return true;
    case "idle":
    case "stopped":
      // Ready work reaches a launched member as mail.
      return isLaunched(member) && isWanted(state, member);
    case "online": {
      const owesReply = member.mailbox.lastWaking > member.mailbox.lastSent;
      return hasWork || owesReply || hasUnread(member) || mayFindWork();
    }
    default:
      // A person, or a script on the CLI, has no lasting process to look for.
      return hasWork && !member.run && (member.human || !member.seat);
  }
}
