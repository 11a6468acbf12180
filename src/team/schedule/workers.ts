import type { Draft } from "../draft.ts";
import { notify } from "../mail/rules.ts";
import { activityOf } from "../roster/activity.ts";
import { isTeammate, presentMembers } from "../roster/lookup.ts";
import { join, leave } from "../roster/rules.ts";
import { LEAD, SYSTEM } from "../roster/state.ts";
import { chooseModel } from "../runs/models.ts";
import { launchedMember } from "../runs/orders.ts";
import { type Launch, type Launched, launchedMembers } from "../runs/state.ts";
import { budgetReached } from "../runs/status.ts";
import { limitOnAccount } from "../runs/usage-limits.ts";
import type { TeamState } from "../state.ts";
import { changeTask } from "../tasks/lookup.ts";
import { handOut } from "../tasks/start.ts";
import type { Task } from "../tasks/task.ts";
import { nextTask } from "./choose.ts";
import { shareAFile } from "./overlaps.ts";
import { isOccupied, placesLeft, workersOf } from "./room.ts";
import { isWorker } from "./state.ts";
import { presetOf, type Taker, takerOf } from "./takers.ts";

// Workers are the teammates that the setting `workers` launches. One that is not needed keeps its name, its worktree
// and what it has spent, and only its process is stopped.

export function configureWorkers(draft: Draft, project: string, launches: Launch[]): void {
  const { schedule } = draft.state;
  const isSame = JSON.stringify(launches) === JSON.stringify(schedule.launches);
  if (!isSame) draft.emit({ type: "workers.configured", project, launches });
}

/** The kinds of which one more worker may be launched, the least used first. */
export function launchable(state: TeamState): Launch[] {
  const { schedule, settings, runtime } = state;
  if (schedule.launches.length === 0 || runtime.isStopped) return [];
  if (presentMembers(state).filter(isTeammate).length >= settings.max_members) return [];
  if (budgetReached(settings, "team", runtime.usage)) return [];
  const count = ({ cli }: Launch): number => workersOf(state).filter(({ run }) => run.cli === cli).length;
  // A new member of a kind that is logged out or at its usage limit would fare no better.
  const inTrouble = launchedMembers(state).flatMap(({ run }) =>
    run.trouble?.kind === "login" || run.trouble?.kind === "rate_limit" ? run.cli : [],
  );
  // A limit outlasts the trouble of the members that were handed over to another kind.
  const isLimited = (launch: Launch): number => Number(limitOnAccount(state, launch) !== undefined);
  return schedule.launches
    .filter((launch) => count(launch) < settings.workers.max)
    .filter(({ cli }) => !schedule.brokenKinds.includes(cli) && !inTrouble.includes(cli))
    .sort((a, b) => isLimited(a) - isLimited(b) || count(a) - count(b));
}

export function newWorker(state: TeamState, { cli }: Launch): Taker {
  let number = 1;
  while (state.members.get(`${cli}-${number}`)?.left === false) number++;
  return { name: `${cli}-${number}`, kinds: [cli, presetOf(state, cli)], takesUnassigned: true };
}

/** Workers that are launched for the lead's tasks stop with the lead, as those that it spawns do. */
export function launchWorker(draft: Draft, launch: Launch, task: Task): Launched {
  const { state } = draft;
  const { name: member } = newWorker(state, launch);
  join(draft, member, { scope: "member", human: false });
  draft.emit({ type: "workers.added", member }, SYSTEM);
  const chosen = { ...launch, ...chooseModel(state, launch.cli, launch) };
  const actor = task.created_by === LEAD ? LEAD : SYSTEM;
  draft.emit({ type: "run.requested", member, run: state.seq + 1, launch: chosen }, actor);
  return launchedMember(state, member);
}

/** Those in mid-turn or with a process come first: they answer soonest. */
function freeWorkers(state: TeamState): Launched[] {
  const readiness = ({ run }: Launched): number => Number(!!run.turn) + Number(!!run.tree);
  return workersOf(state)
    .filter((worker) => !isOccupied(state, worker) && activityOf(state, worker) !== "limited")
    .sort((a, b) => readiness(b) - readiness(a));
}

function launchForNextTask(draft: Draft, accepts: (task: Task) => boolean): boolean {
  for (const launch of launchable(draft.state)) {
    const task = nextTask(draft.state, newWorker(draft.state, launch), accepts);
    if (!task) continue;
    handOut(draft, launchWorker(draft, launch, task), task);
    return true;
  }
  return false;
}

/** Gives the tasks that `accepts` lets through to free workers, and launches more while tasks and room remain. */
export function employWorkers(draft: Draft, accepts: (task: Task) => boolean): void {
  const { state } = draft;
  // A worker in mid-turn takes its next task in its own call, or is handed it when the turn ends.
  const kept: Task[] = [];
  const isLeft = (task: Task): boolean =>
    accepts(task) && !kept.some((each) => each === task || shareAFile(each, task));
  const hasRoom = (): boolean => placesLeft(state) > kept.length;
  for (const worker of freeWorkers(state)) {
    const task = hasRoom() && nextTask(state, takerOf(state, worker), isLeft);
    if (task && worker.run.turn) kept.push(task);
    else if (task) handOut(draft, worker, task);
  }
  while (hasRoom() && launchForNextTask(draft, isLeft));
}

/** Nobody waits for a worker's start, so its failure is reported here, and its task goes back for another kind. */
export function dropFailedWorkers(draft: Draft): void {
  const { state } = draft;
  for (const { name, run } of workersOf(state)) {
    if (run.phase !== "failed" || run.hasStarted) continue;
    for (const task of state.board.activeOf(name)) changeTask(draft, task, { type: "task.released" });
    leave(draft, name);
    if (state.schedule.brokenKinds.filter((cli) => cli === run.cli).length > 1) continue;
    notify(draft, [LEAD], { kind: "member-failed", content: draft.words.workerFailed(run.cli, run.error ?? "") });
  }
}

/** How long a member's process may sit idle. A worker's is stopped at once when no task is left for it. */
export function idleSeconds(state: TeamState, member: string): number {
  const { board, settings } = state;
  const mayBeNeeded = (task: Task): boolean =>
    task.assignee === null || task.assignee === member || task.reviewers.length > 0;
  return isWorker(state, member) && !board.all().some(mayBeNeeded) ? 0 : settings.idle_timeout_s;
}
