import type { Draft } from "../draft.ts";
import { branchIn, changeOf, landingQueue, tipOf } from "../landing/lookup.ts";
import type { Member } from "../roster/state.ts";
import type { TeamState } from "../state.ts";
import { startTask } from "../tasks/start.ts";
import type { Task } from "../tasks/task.ts";
import { nextTask } from "./choose.ts";
import { mustRest } from "./room.ts";
import { isWorker } from "./state.ts";
import { takerOf } from "./takers.ts";

/** A change that is alone in the queue, on the tip that it was checked on, lands at once. */
function awaitsCheck(state: TeamState, { id }: Task): boolean {
  const change = changeOf(state, id);
  const branch = change && branchIn(state, change.repository);
  if (!branch || !state.settings.check_command) return false;
  return landingQueue(state).length > 1 || tipOf(branch) !== change.base;
}

/** Whether this landing frees a task that is more urgent than `next`. */
function freesBetter({ board }: TeamState, landing: Task, next: Task): boolean {
  const freed = board.get(board.queue.rankOf(landing).next ?? "");
  if (!freed || board.queue.compare(freed, next) > 0) return false;
  return board.openPrerequisites(freed).every((id) => id === landing.id);
}

/** Starts a worker's next task while its last one waits for the queue's check, unless waiting is the better use of it. */
export function goOnWhileLanding(draft: Draft, me: Member, landing: Task): Task | undefined {
  const { state } = draft;
  if (landing.status !== "landing" || !isWorker(state, me.name) || mustRest(state, me)) return undefined;
  const next = awaitsCheck(state, landing) ? nextTask(state, takerOf(state, me)) : undefined;
  return next && !freesBetter(state, landing, next) ? startTask(draft, me, next) : undefined;
}
