import type { Draft } from "../draft.ts";
import { notify } from "../mail/rules.ts";
import { Refusal } from "../refusal.ts";
import { presentMembers } from "../roster/lookup.ts";
import type { Member } from "../roster/state.ts";
import { heldBackBy, nextReserved, nextTask, tasksFor } from "../schedule/choose.ts";
import { mustRest } from "../schedule/room.ts";
import { isHandedWork, takerOf } from "../schedule/takers.ts";
import type { TeamState } from "../state.ts";
import { listOf } from "../text.ts";
import { eligibleAuthor, isFree, requireFree } from "./guards.ts";
import { changeTask, undeletedTask, wrongState } from "./lookup.ts";
import { isActive, isWaiting, type Task } from "./task.ts";

export function startingStatus(member: Member): "planning" | "in_progress" {
  return member.planFirst ? "planning" : "in_progress";
}

/** The ready tasks that this member may take, best first. Whether it is free to is another matter. */
export function claimable(state: TeamState, member: Member): Iterable<Task> {
  return tasksFor(state, takerOf(state, member));
}

export function startTask(draft: Draft, member: Member, task: Task): Task {
  return changeTask(draft, task, { type: "task.claimed", assignee: member.name, status: startingStatus(member) });
}

/** Claiming a task that one already holds changes nothing, so a lost call can be repeated. */
export function claimTask(draft: Draft, me: Member, id: string): Task {
  const { state } = draft;
  const task = undeletedTask(draft, id);
  const another = "Call claim_task without task_id for the next ready one.";
  if (!isWaiting(task) && !isActive(task)) throw wrongState(task, "claimed", another);
  if (task.assignee !== null && task.assignee !== me.name) {
    const cause = `${id} is ${isActive(task) ? "held by" : "reserved for"} ${task.assignee}.`;
    throw new Refusal("TASK_ALREADY_CLAIMED", cause, another);
  }
  if (isActive(task)) return task;
  if (task.status === "blocked") {
    throw new Refusal("TASK_BLOCKED", `${id} waits for ${listOf(state.board.openPrerequisites(task))}.`, another);
  }
  if (task.assignee === null && !takerOf(state, me).takesUnassigned) {
    throw new Refusal("TASK_UNAUTHORIZED", "This team's tasks are handed out.", `Ask the lead to assign ${id}.`);
  }
  eligibleAuthor(state, me.name, task.reviewers);
  requireFree(state, me.name);
  return startTask(draft, me, task);
}

export function claimNext(draft: Draft, me: Member): Task | undefined {
  if (!isFree(draft.state, me.name) || mustRest(draft.state, me)) return undefined;
  const task = nextTask(draft.state, takerOf(draft.state, me));
  return task && startTask(draft, me, task);
}

/** Tells the assignee of a waiting task. It is woken only if it could start now. */
export function announceAssignment(draft: Draft, task: Task): void {
  const member = draft.state.members.get(task.assignee ?? "");
  if (!member || isHandedWork(draft.state, member)) return;
  const isReady = task.status === "pending" && !heldBackBy(draft.state, task);
  const content = isReady ? draft.words.taskAssigned(task) : draft.words.taskReserved(task);
  const quiet = !isReady || !isFree(draft.state, member.name);
  notify(draft, [member.name], { kind: "task-assigned", task_id: task.id, content, quiet });
}

/** Starts a task for a member and tells it by mail, which also starts a launched one. */
export function handOut(draft: Draft, member: Member, ready: Task): void {
  const task = startTask(draft, member, ready);
  const content = draft.words.taskStarted(task, member.run !== undefined && !member.run.turn);
  notify(draft, [member.name], { kind: "task-assigned", task_id: task.id, content, toActor: true });
}

/** Hands each free member the next of its assigned tasks, if they start by themselves. */
export function dispatch(draft: Draft): void {
  const { state } = draft;
  for (const member of presentMembers(state).filter((each) => isHandedWork(state, each))) {
    while (isFree(state, member.name)) {
      const task = nextReserved(state, member.name);
      if (!task) break;
      handOut(draft, member, task);
    }
  }
}
