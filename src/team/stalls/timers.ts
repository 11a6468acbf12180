import type { Draft } from "../draft.ts";
import { notify } from "../mail/rules.ts";
import { hasWakingMail } from "../mail/state.ts";
import { activityOf, isUnderWay } from "../roster/activity.ts";
import { findMember, isTeammate, presentMembers } from "../roster/lookup.ts";
import { type HeldLocks, statusOf } from "../roster/presence.ts";
import { LEAD, type Member } from "../roster/state.ts";
import { heldBackBy, nextReserved } from "../schedule/choose.ts";
import type { TeamState } from "../state.ts";
import { isFree, superiorOf } from "../tasks/guards.ts";
import { escalate } from "../tasks/reviews.ts";
import { awaitsAuthor, awaitsVotes, isHandedIn, reviews, silentReviewers, type Task } from "../tasks/task.ts";
import { type Stall, timesNoticed } from "./state.ts";

/** Something to do if a situation lasts. Timers are derived from the state, so there is none to set or cancel. */
export interface Timer {
  /** Names the situation. Whatever should restart the timer is part of it. */
  readonly key: string;
  readonly seconds: number;
  /** Whether time counts at this moment. */
  readonly isRunning: boolean;
  fire(draft: Draft): void;
}

/** The last nudge is also reported to the member's superior. No more follow until the task moves. */
export const NUDGES = 3;
const QUIET_SECONDS = 2;

/** A timer that records its stall when it fires, and starts again on any sign of life from the member. */
function stallTimer(
  state: TeamState,
  kind: Stall["kind"],
  task: Task,
  member: Member,
  timer: Omit<Timer, "key">,
): Timer {
  const count = timesNoticed(state, { kind, task_id: task.id, member: member.name });
  const version = kind === "vote" ? task.review_round : task.revision;
  return {
    ...timer,
    key: [kind, task.id, version, member.name, count, member.mailbox.lastSent, member.run?.since].join(" "),
    fire(draft) {
      draft.emit({ type: "stall.noticed", stall: kind, stalled_task: task.id, member: member.name });
      timer.fire(draft);
    },
  };
}

function nudgesLeft(state: TeamState, kind: Stall["kind"], task: Task, { name }: Member): number {
  return NUDGES - timesNoticed(state, { kind, task_id: task.id, member: name });
}

function nudgeTimer(
  state: TeamState,
  kind: "claim" | "unclaimed",
  task: Task,
  member: Member,
  isRunning: boolean,
): Timer {
  const isLast = nudgesLeft(state, kind, task, member) === 1;
  return stallTimer(state, kind, task, member, {
    seconds: state.settings.nudge_after_s,
    isRunning,
    fire(draft) {
      const nudge = kind === "claim" ? draft.words.claimStale(task) : draft.words.workUnclaimed(task);
      notify(draft, [member.name], { kind: "nudge", task_id: task.id, content: nudge });
      if (!isLast) return;
      const report = draft.words.nudgesIgnored(member.name, task, NUDGES);
      notify(draft, [superiorOf(member.name)], { kind: "task-stalled", task_id: task.id, content: report });
    },
  });
}

/** The task that this member would be nudged about: one that it holds, or else the next that is reserved for it. */
function taskToNudge(state: TeamState, member: Member): Task | undefined {
  if (member.human) return undefined;
  const reserved = isFree(state, member.name) ? nextReserved(state, member.name) : undefined;
  const task = state.board.activeOf(member.name).find(awaitsAuthor) ?? reserved;
  return task && nudgesLeft(state, "claim", task, member) > 0 ? task : undefined;
}

/** The reviews that wait for this member's vote. */
export function votesOwed({ board }: TeamState, member: Member): Task[] {
  return board
    .active()
    .filter((task) => awaitsVotes(task) && silentReviewers(task).some(({ name }) => name === member.name));
}

/** Whether this member will be nudged or reminded if it stays idle. */
export function awaitsNudge(state: TeamState, member: Member): boolean {
  return taskToNudge(state, member) !== undefined || (!member.human && votesOwed(state, member).length > 0);
}

function claimTimers(state: TeamState, member: Member, held: HeldLocks): Timer[] {
  const task = taskToNudge(state, member);
  return task ? [nudgeTimer(state, "claim", task, member, activityOf(state, member, held) === "idle")] : [];
}

/** Unclaimed work is the lead's problem only while someone who could take it sits idle. */
function unclaimedTimers(state: TeamState, held: HeldLocks): Timer[] {
  const lead = findMember(state, LEAD);
  const { board } = state;
  const isUnclaimed = (task: Task): boolean => task.assignee === null && !heldBackBy(state, task);
  const task = board.hasReady(null) ? board.queue.oldestFirst().find(isUnclaimed) : undefined;
  if (!task || lead.human || nudgesLeft(state, "unclaimed", task, lead) === 0) return [];
  const couldTakeIt = (member: Member): boolean =>
    isTeammate(member) &&
    !reviews(task, member.name) &&
    isFree(state, member.name) &&
    activityOf(state, member, held) === "idle";
  const isRunning = activityOf(state, lead, held) === "idle" && presentMembers(state).some(couldTakeIt);
  return [nudgeTimer(state, "unclaimed", task, lead, isRunning)];
}

function reviewTimers(state: TeamState, task: Task, held: HeldLocks): Timer[] {
  const silent = silentReviewers(task).flatMap(({ name }) => state.members.get(name) ?? []);
  const reminders = silent
    .filter((member) => !member.human)
    .map((member) =>
      stallTimer(state, "vote", task, member, {
        seconds: state.settings.review_reminder_s,
        isRunning: member.run ? activityOf(state, member, held) === "idle" : !hasWakingMail(member),
        fire: (draft) =>
          notify(draft, [member.name], { kind: "nudge", task_id: task.id, content: draft.words.voteMissing(task) }),
      }),
    );
  const escalation: Timer = {
    key: `review ${task.id} ${task.review_round}`,
    seconds: state.settings.review_timeout_s,
    isRunning: silent.some((member) => !["paused", "limited"].includes(activityOf(state, member, held))),
    fire: (draft) => void escalate(draft, task, draft.words.reviewTimedOut(task)),
  };
  return [...reminders, escalation];
}

/** For a client whose server has gone while it holds a task. The supervisor reports on launched members. */
function absenceTimers(state: TeamState, member: Member, held: HeldLocks): Timer[] {
  if (!member.seat || member.run || member.human || statusOf(state, member, held) !== "offline") return [];
  const task = state.board.activeOf(member.name).find((each) => !isHandedIn(each));
  if (!task || timesNoticed(state, { kind: "absence", task_id: task.id, member: member.name }) > 0) return [];
  const fire = (draft: Draft): void => {
    const content = draft.words.holderGone(member.name, task);
    notify(draft, [superiorOf(member.name)], { kind: "member-offline", task_id: task.id, content });
  };
  return [
    stallTimer(state, "absence", task, member, { seconds: state.settings.absence_timeout_s, isRunning: true, fire }),
  ];
}

function quietTimers(state: TeamState, held: HeldLocks): Timer[] {
  if (state.stalls.lastActivity === 0 || state.board.size > 0) return [];
  const activities = presentMembers(state).map((member) => activityOf(state, member, held));
  if (activities.some((activity) => activity === "unknown" || isUnderWay(activity))) return [];
  const fire = (draft: Draft): void => void draft.emit({ type: "team.idle" });
  return [{ key: `quiet ${state.stalls.lastActivity}`, seconds: QUIET_SECONDS, isRunning: true, fire }];
}

export function timersOf(state: TeamState, held: HeldLocks): Timer[] {
  return [
    ...presentMembers(state).flatMap((member) => [
      ...claimTimers(state, member, held),
      ...absenceTimers(state, member, held),
    ]),
    ...unclaimedTimers(state, held),
    ...state.board
      .active()
      .filter(awaitsVotes)
      .flatMap((task) => reviewTimers(state, task, held)),
    ...quietTimers(state, held),
  ];
}
