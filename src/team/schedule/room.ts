import { activityOf } from "../roster/activity.ts";
import type { Member } from "../roster/state.ts";
import { type Launched, launchedMembers } from "../runs/state.ts";
import type { TeamState } from "../state.ts";
import { awaitsVotes, silentReviewers, type Task } from "../tasks/task.ts";
import { isGrown, isWorker } from "./state.ts";

export function workersOf(state: TeamState): Launched[] {
  return launchedMembers(state).filter(({ name }) => isWorker(state, name));
}

/** A worker that is paused keeps its place, or launching another would get round its budget. */
export function isOccupied(state: TeamState, worker: Launched): boolean {
  const involves = (task: Task): boolean =>
    task.assignee === worker.name ||
    (awaitsVotes(task) && silentReviewers(task).some(({ name }) => name === worker.name));
  return state.board.active().some(involves) || ["paused", "away"].includes(activityOf(state, worker));
}

/** How many more workers may be put to work, not counting the one named. */
export function placesLeft(state: TeamState, except?: string): number {
  const occupied = workersOf(state).filter((worker) => worker.name !== except && isOccupied(state, worker));
  return state.settings.workers.max - occupied.length;
}

/** Whether a worker must end its turn and not go straight on to another task. */
export function mustRest(state: TeamState, member: Member): boolean {
  return isWorker(state, member.name) && (isGrown(state, member) || placesLeft(state, member.name) <= 0);
}
