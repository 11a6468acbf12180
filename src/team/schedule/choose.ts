import type { TeamState } from "../state.ts";
import type { Task } from "../tasks/task.ts";
import { type Overlap, Writes } from "./overlaps.ts";
import { compareRanks } from "./ranks.ts";
import { CLAIMS_REMEMBERED } from "./state.ts";
import { isMeantFor, mayTake, type Taker } from "./takers.ts";

// The one rule for which task a member takes next. Claims, hand-offs, wake-ups and launches all ask it.

/** How many equally urgent tasks are compared for nearness. */
const EQUALS_COMPARED = 16;

const CLEAR = 0;
const SAME_FOLDER = 1;
const SAME_FILE = 2;

function severityOf(overlap: Overlap | undefined): number {
  return overlap ? (overlap.isSameFile ? SAME_FILE : SAME_FOLDER) : CLEAR;
}

/** Tasks created before the result are older than each of the last `count` that were claimed. */
function overtakenBefore({ schedule: { claims } }: TeamState, count: number): number {
  return claims.length < count ? 0 : Math.min(...claims.slice(0, count));
}

/** What keeps a ready task from starting now. One that has been passed over for long enough waits for nothing. */
export function heldBackBy(state: TeamState, task: Task, writes = new Writes(state)): Overlap | undefined {
  const overlap = writes.against(task);
  return overlap?.isSameFile && task.created_seq >= overtakenBefore(state, CLAIMS_REMEMBERED) ? overlap : undefined;
}

export function whyHeldBack(state: TeamState, task: Task, writes?: Writes): string | undefined {
  const overlap = task.status === "pending" ? heldBackBy(state, task, writes) : undefined;
  return overlap && `${overlap.task.id} (${overlap.task.assignee}) is changing ${overlap.path}`;
}

/** No task starves: one that younger tasks keep overtaking goes first. */
function overdueTask(state: TeamState, writes: Writes, isWanted: (task: Task) => boolean): Task | undefined {
  const before = overtakenBefore(state, CLAIMS_REMEMBERED / 2);
  for (const task of state.board.queue.oldestFirst()) {
    if (task.created_seq >= before) break;
    if (isWanted(task) && !heldBackBy(state, task, writes)) return task;
  }
  return undefined;
}

interface Candidate {
  task: Task;
  severity: number;
}

/** The best few tasks of each group. No task in a group can overlap less than the group's own scope does. */
function candidates(state: TeamState, taker: Taker, writes: Writes, isWanted: (task: Task) => boolean): Candidate[] {
  const found: Candidate[] = [];
  for (const group of state.board.queue.groups()) {
    const least = severityOf(writes.touching(group.scope ? [group.scope] : []));
    if (!isMeantFor(group, taker) || least === SAME_FILE) continue;
    let left = EQUALS_COMPARED;
    for (const task of group.tasks.items) {
      const severity = isWanted(task) ? severityOf(writes.against(task)) : SAME_FILE;
      if (severity !== SAME_FILE) found.push({ task, severity });
      if (severity === least && --left === 0) break;
    }
  }
  return found;
}

function sharedDepth(a: string, b: string): number {
  const [ours, theirs] = [a.split("/"), b.split("/")];
  const depth = ours.findIndex((segment, index) => segment !== theirs[index]);
  return depth === -1 ? ours.length : depth;
}

/** A task that builds on the member's last one is nearest, then the one whose paths share most with it. */
function nearest({ schedule }: TeamState, member: string, tasks: readonly Task[]): Task | undefined {
  const last = schedule.latest.find((each) => each.member === member);
  if (!last) return tasks[0];
  const nearness = tasks.map(({ depends_on, write_scopes }) => {
    const depths = write_scopes.flatMap((scope) => last.paths.map((path) => sharedDepth(scope, path)));
    return depends_on.includes(last.task_id) ? Infinity : Math.max(0, ...depths);
  });
  return tasks[nearness.indexOf(Math.max(...nearness))];
}

/** A member's own tasks come first, then those that overlap nothing, then the more urgent. */
function preference({ board: { queue } }: TeamState): (a: Candidate, b: Candidate) => number {
  return (a, b) =>
    Number(a.task.assignee === null) - Number(b.task.assignee === null) ||
    a.severity - b.severity ||
    compareRanks(queue.rankOf(a.task), queue.rankOf(b.task));
}

/** The task that this member should take next, among those that `accepts` lets through. */
export function nextTask(state: TeamState, taker: Taker, accepts?: (task: Task) => boolean): Task | undefined {
  const { board } = state;
  if (!board.hasReady(taker.name) && !(taker.takesUnassigned && board.hasReady(null))) return undefined;
  const writes = new Writes(state, taker.name);
  const isWanted = (task: Task): boolean => mayTake(task, taker) && accepts?.(task) !== false;
  const overdue = overdueTask(state, writes, isWanted);
  if (overdue) return overdue;
  const compare = preference(state);
  const sorted = candidates(state, taker, writes, isWanted).sort(
    (a, b) => compare(a, b) || a.task.created_seq - b.task.created_seq,
  );
  const equals = sorted.slice(0, EQUALS_COMPARED).filter((each) => compare(each, sorted[0] ?? each) === 0);
  return nearest(
    state,
    taker.name,
    equals.map(({ task }) => task),
  );
}

/** Every task that this member could be given now: the next one, and then the rest by urgency. */
export function* tasksFor(state: TeamState, taker: Taker): Generator<Task, void> {
  const next = nextTask(state, taker);
  if (!next) return;
  yield next;
  const { queue } = state.board;
  const writes = new Writes(state, taker.name);
  yield* queue
    .oldestFirst()
    .filter((task) => task !== next && mayTake(task, taker) && !heldBackBy(state, task, writes))
    .sort(queue.compare);
}

/** The next of the tasks that are reserved for this member. */
export function nextReserved(state: TeamState, name: string): Task | undefined {
  return nextTask(state, { name, kinds: [], takesUnassigned: false });
}
