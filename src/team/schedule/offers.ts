import type { Draft } from "../draft.ts";
import { activityOf } from "../roster/activity.ts";
import { isTeammate, presentMembers } from "../roster/lookup.ts";
import { LEAD, type Member, SYSTEM, USER } from "../roster/state.ts";
import { ofRun } from "../runs/orders.ts";
import { type Launched, launchedMembers } from "../runs/state.ts";
import type { TeamState } from "../state.ts";
import { isFree } from "../tasks/guards.ts";
import type { Task } from "../tasks/task.ts";
import { nextTask, tasksFor } from "./choose.ts";
import { isWorker } from "./state.ts";
import { mayTake, type Taker, takerOf } from "./takers.ts";
import { launchable, newWorker } from "./workers.ts";

/** Teammates that take tasks by themselves, and the workers that could be launched. */
function automaticTakers(state: TeamState): Taker[] {
  const isAble = (member: Member): boolean =>
    isTeammate(member) &&
    !member.human &&
    (member.run ? !member.run.bridged && !["paused", "away"].includes(activityOf(state, member)) : !!member.seat);
  return [
    ...presentMembers(state)
      .filter(isAble)
      .map((member) => takerOf(state, member)),
    ...launchable(state).map((launch) => newWorker(state, launch)),
  ];
}

/** Those of `tasks` that are the lead's own, or that nobody else will take. */
export function leftToLead(state: TeamState, tasks: readonly Task[]): Task[] {
  const takers = automaticTakers(state);
  return tasks.filter((task) => task.assignee === LEAD || (!task.assignee && !takers.some((t) => mayTake(task, t))));
}

/** The ready tasks that are worth this member's attention. */
export function offeredTo(state: TeamState, member: Member): Task[] {
  if (member.name === USER || !isFree(state, member.name)) return [];
  // The lead also hears of a task that asks for a kind of CLI which the team lacks.
  const tasks = member.name === LEAD ? state.board.queue.oldestFirst().filter(({ cli }) => cli) : [];
  const own = [...tasksFor(state, takerOf(state, member))];
  return member.name === LEAD ? leftToLead(state, [...new Set([...own, ...tasks])]) : own;
}

/** A member that lets an offer pass is left alone until there is something new to take. */
function isOpenToOffers(state: TeamState, member: Launched): boolean {
  const isFresh = member.run.offers.seq <= state.schedule.opened;
  return isFresh && activityOf(state, member) === "idle" && isFree(state, member.name);
}

/** Wakes one idle teammate for each ready task. Returns the tasks that a teammate is about to look at. */
export function offerWork(draft: Draft): Set<string | undefined> {
  const { state } = draft;
  const able = launchedMembers(state).filter(({ name, run }) => !run.bridged && !isWorker(state, name));
  const busy = able.filter((member) => ["busy", "asking"].includes(activityOf(state, member)));
  const spokenFor = new Set(busy.map(({ run }) => run.offers.tasks[0]));
  // An author that has waited in its call for this landing takes its next task in a moment.
  const authors = draft.events.flatMap((event) => (event.type === "change.landed" ? event.member : []));
  for (const member of busy.filter(({ name, run }) => run.turn && authors.includes(name))) {
    spokenFor.add(nextTask(state, takerOf(state, member), ({ id }) => !spokenFor.has(id))?.id);
  }
  const idle = able.filter((member) => member.run.hasStarted && isOpenToOffers(state, member));
  // A running process answers sooner than one that must be resumed.
  for (const member of idle.toSorted((a, b) => Number(!a.run.tree) - Number(!b.run.tree))) {
    const isNew = ({ id }: Task): boolean => !spokenFor.has(id) && !member.run.offers.tasks.includes(id);
    const task = nextTask(state, takerOf(state, member), isNew);
    if (!task) continue;
    spokenFor.add(task.id);
    draft.emit({ type: "run.offered", ...ofRun(member), task_id: task.id }, SYSTEM);
    const content = draft.words.taskReady(task);
    draft.emit({ type: "notice.sent", to: [member.name], kind: "task-ready", task_id: task.id, content }, SYSTEM);
  }
  return spokenFor;
}
