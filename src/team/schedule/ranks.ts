import { prerequisitesFirst } from "../tasks/graph.ts";
import { namesFile } from "../tasks/scopes.ts";
import type { Task } from "../tasks/task.ts";

/** Minutes that a task without an estimate is taken to need. */
const DEFAULT_ESTIMATE = 10;

export interface Rank {
  /** The highest priority among this task and all that wait for it. */
  priority: number;
  /** Minutes from the start of this task to the end of the longest line of tasks behind it. */
  path: number;
  /** The next task on that line. */
  next?: string;
  /** The tasks that come straight before it. Once they have left the board, it can leave without changing any rank. */
  after: readonly string[];
}

export function estimateOf(task: Task): number {
  return task.estimate ?? DEFAULT_ESTIMATE;
}

export function rankAlone(task: Task): Rank {
  return { priority: task.priority ?? 0, path: estimateOf(task), after: [] };
}

/** Negative if `a` is the more urgent. */
export function compareRanks(a: Rank, b: Rank): number {
  return b.priority - a.priority || b.path - a.path;
}

/** Ranks tasks that come last first. `before` gives the tasks that must end before one starts. */
function rankBackwards(lastFirst: readonly Task[], before: (task: Task) => readonly string[]): Map<string, Rank> {
  const tasks = new Map(lastFirst.map((task) => [task.id, task]));
  const ranks = new Map(lastFirst.map((task) => [task.id, rankAlone(task)]));
  for (const task of lastFirst) {
    const rank = ranks.get(task.id) ?? rankAlone(task);
    rank.after = before(task);
    for (const id of rank.after) {
      const [earlier, its] = [tasks.get(id), ranks.get(id)];
      if (!earlier || !its) continue;
      its.priority = Math.max(its.priority, rank.priority);
      const path = estimateOf(earlier) + rank.path;
      if (path > its.path) Object.assign(its, { path, next: task.id });
    }
  }
  return ranks;
}

/**
 * Ranks the open tasks. Those that name the same file run one after another, so they count as a line too: without
 * that, the tasks of a much-edited file would be left for the end, when nothing else can run beside them.
 */
export function rankTasks(tasks: ReadonlyMap<string, Task>): Map<string, Rank> {
  const ids = prerequisitesFirst(tasks.keys(), (id) => tasks.get(id)?.depends_on ?? []);
  const ordered = [...ids].flatMap((id) => tasks.get(id) ?? []);
  const ranks = rankBackwards(ordered.toReversed(), (task) => task.depends_on);
  if (!ordered.some(({ write_scopes }) => write_scopes.some(namesFile))) return ranks;

  // A prerequisite always outranks its dependents, so lining up each file's tasks in this order makes no cycle.
  const rankOf = (task: Task): Rank => ranks.get(task.id) ?? rankAlone(task);
  ordered.sort((a, b) => compareRanks(rankOf(a), rankOf(b)) || a.created_seq - b.created_seq);
  const lastWriters = new Map<string, string>();
  const writersBefore = new Map<string, string[]>();
  for (const { id, write_scopes } of ordered) {
    const files = write_scopes.filter(namesFile);
    writersBefore.set(
      id,
      files.flatMap((file) => lastWriters.get(file) ?? []),
    );
    for (const file of files) lastWriters.set(file, id);
  }
  return rankBackwards(ordered.reverse(), ({ id, depends_on }) => [...depends_on, ...(writersBefore.get(id) ?? [])]);
}
