import type { View } from "../draft.ts";
import type { Member } from "../roster/state.ts";
import type { TeamState } from "../state.ts";
import { knownTask, recallTasks } from "../tasks/lookup.ts";
import type { Task } from "../tasks/task.ts";
import type { Landing, SavedWork, TeamBranch } from "./state.ts";

export function isIsolated(member: Member | undefined): boolean {
  return member?.run?.isolation === "worktree";
}

export function tipOf({ base, undelivered }: Pick<TeamBranch, "base" | "undelivered">): string {
  return undelivered.at(-1)?.commit ?? base;
}

export function branchIn({ landing }: TeamState, repository: string): TeamBranch | undefined {
  return landing.branches.find((branch) => branch.repository === repository);
}

/** The team branches with work that has landed and is not merged yet. */
export function undeliveredBranches({ landing }: TeamState): TeamBranch[] {
  return landing.branches.filter(({ undelivered }) => undelivered.length > 0);
}

export function changeOf({ landing }: TeamState, id: string): Landing["changes"][number] | undefined {
  return landing.changes.find(({ task_id }) => task_id === id);
}

export function resumableWork({ landing }: TeamState, id: string): SavedWork | undefined {
  return landing.saved.find(({ task_id, resumable }) => resumable && task_id === id);
}

/** The accepted changes that wait to land, first in line first. */
export function landingQueue({ landing, board }: TeamState): Landing["changes"] {
  return landing.changes.filter(({ task_id }) => board.get(task_id)?.status === "landing");
}

/** The team branches that have changes to land now. */
export function branchesToLand(state: TeamState): TeamBranch[] {
  const queue = state.runtime.isStopped ? [] : landingQueue(state);
  return state.landing.branches.filter(({ repository }) => queue.some((change) => change.repository === repository));
}

/** A member's active tasks, less those that it has left to land while it went on to another. */
export function tasksInHand({ board }: TeamState, member: string): Task[] {
  const held = board.activeOf(member);
  const current = held.filter(({ status }) => status !== "landing");
  return current.length > 0 ? current : held;
}

/** What must be done to a member's folder before it goes on: make it ready for a task, or clear out its last one. */
export function folderDue(state: TeamState, member: Member): { task?: Task } | undefined {
  const { landing } = state;
  const isolated = isIsolated(member);
  if (!isolated && landing.branches.length === 0) return undefined;
  const held = tasksInHand(state, member.name);
  const served = landing.serving.find((each) => each.member === member.name)?.task_id;
  const candidates = isolated ? [held.find(({ id }) => id === served) ?? held[0] ?? []].flat() : held;
  const task = candidates.find(({ id }) => !landing.started.includes(id));
  if (task) return { task };
  // Until its turn ends, a member may go on editing for a task that it has lost. Those edits must stay that task's.
  const isAtRest = !member.run?.turn && !member.run?.attachment;
  return isolated && isAtRest && served !== undefined && held.length === 0 ? {} : undefined;
}

/** Every task that this one builds on, directly or not. */
export function allPrerequisites(view: View, task: Task): Task[] {
  const found = new Map<string, Task>();
  for (let ids = task.depends_on; ids.length > 0; ) {
    recallTasks(view, ids);
    const level = ids.map((id) => knownTask(view, id));
    for (const each of level) found.set(each.id, each);
    ids = [...new Set(level.flatMap(({ depends_on }) => depends_on))].filter((id) => !found.has(id));
  }
  return [...found.values()];
}
