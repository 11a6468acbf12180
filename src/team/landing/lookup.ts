import type { View } from "../draft.ts";
import type { Member } from "../roster/state.ts";
import type { TeamState } from "../state.ts";
import { subject } from "../subjects.ts";
import type { Task } from "../tasks/task.ts";
import type { Handover } from "./state.ts";

export function isIsolated(member: Member | undefined): boolean {
  return member?.run?.isolation === "worktree";
}

/** The member's active tasks whose prerequisites' work may not be in its folder yet. Without worktrees, none. */
export function unstartedTasks({ board, work }: TeamState, member: Member): Task[] {
  if (!isIsolated(member) && work.accepted.length === 0) return [];
  const needsWork = (task: Task): boolean => isIsolated(member) || task.depends_on.length > 0;
  return board.activeOf(member.name).filter((task) => needsWork(task) && !work.started.includes(task.id));
}

/** How far a member's branch holds nothing but work that has passed its gates. */
export function lastCleanCommit({ work }: TeamState, member: string): string | undefined {
  const isOwn = (handover: Handover): boolean => handover.member === member;
  const unpassed = work.unpassed.find(isOwn);
  return unpassed ? unpassed.after : work.accepted.find(isOwn)?.commit;
}

/** The last that was handed in for a task since it was claimed, by its holder or by one before. */
export function lastHandover(view: View, id: string): Handover | undefined {
  const last = view
    .history(subject.task(id))
    .findLast(({ type }) => type === "work.committed" || type === "task.claimed");
  return last?.type === "work.committed" ? last : undefined;
}
