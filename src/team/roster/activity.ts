import { hasUnread, hasWakingMail } from "../mail/state.ts";
import { isAsking } from "../requests/state.ts";
import { isLaunched, type Launched } from "../runs/state.ts";
import { goesOnByItself, isBarred, isWanted, supervisorLock } from "../runs/status.ts";
import { mayTake, takerOf } from "../schedule/takers.ts";
import type { TeamState } from "../state.ts";
import { type HeldLocks, lockName, statusOf } from "./presence.ts";
import { type Member, USER } from "./state.ts";

/** What a member is doing, as the rules need to know it. `statusOf` gives the finer picture that people see. */
export type Activity =
  /** A launched member is in a turn, is about to take one, or has the person in its conversation. */
  | "busy"
  /** A launched member waits for the answer to a request. */
  | "asking"
  /** A launched member waits out a usage limit or is being handed over, and will go on by itself. */
  | "limited"
  /** It is doing nothing, and mail would wake it. */
  | "idle"
  /** A launched member may not take a turn, or has no supervisor to start one. */
  | "paused"
  /** A client that joined by itself is connected. Its turns cannot be seen, so its silence proves nothing. */
  | "unknown"
  /** It has left, failed or disconnected, or it is a person. */
  | "away";

function launchedActivity(state: TeamState, member: Launched, isSupervised: boolean, isWaiting: boolean): Activity {
  const { run } = member;
  if (run.phase === "failed") return "away";
  if (!isSupervised) return "paused";
  if (run.attachment) return "busy";
  const isInTurn = run.phase === "starting" || run.phase === "working";
  if (!isInTurn && isBarred(state, run)) return goesOnByItself(state, member) ? "limited" : "paused";
  if (isAsking(state, member.name)) return "asking";
  return (isInTurn && !isWaiting) || isWanted(state, member) ? "busy" : "idle";
}

/** Without `held`, it goes by the journal alone: every supervisor counts as alive, and no client as connected. */
export function activityOf(state: TeamState, member: Member, held?: HeldLocks): Activity {
  const isWaiting = held?.has(lockName.listening(member.name)) === true && !hasWakingMail(member);
  if (isLaunched(member)) {
    return launchedActivity(state, member, held?.has(supervisorLock(member.run)) ?? true, isWaiting);
  }
  if (!held || member.human || statusOf(state, member, held) !== "online") return "away";
  return isWaiting && !isAsking(state, member.name) ? "idle" : "unknown";
}

/** Whether this is a launched member that has begun something and will go on with it. */
export function isUnderWay(activity: Activity): boolean {
  return activity === "busy" || activity === "asking" || activity === "limited";
}

/** Whether waiting for this member can lead anywhere. */
export function isWorthWaitingFor(state: TeamState, member: Member, held: HeldLocks): boolean {
  // An operator who waits also replaces a supervisor that has died.
  if (member.run) return isUnderWay(activityOf(state, member));
  if (member.name === USER || member.left) return false;
  const holdsTask = state.board.activeOf(member.name).length > 0;
  // A person, or a script on the CLI, has no lasting process to look for.
  if (statusOf(state, member, held) !== "online") return holdsTask && (member.human || !member.seat);
  const mayFindWork = state.board.queue.oldestFirst().some((task) => mayTake(task, takerOf(state, member)));
  const owesReply = member.mailbox.lastWaking > member.mailbox.lastSent;
  return holdsTask || owesReply || hasUnread(member) || mayFindWork;
}
