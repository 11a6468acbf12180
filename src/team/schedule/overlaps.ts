import { activityOf } from "../roster/activity.ts";
import type { TeamState } from "../state.ts";
import { namesFile, overlaps } from "../tasks/scopes.ts";
import { silentReviewers, type Task } from "../tasks/task.ts";
import { editsOf } from "./edits.ts";

/** A file or folder that a task under way is writing. */
export interface Overlap {
  readonly task: Task;
  readonly path: string;
  /** Both tasks write this very file. Otherwise they only share a folder, and may never meet. */
  readonly isSameFile: boolean;
}

export function shareAFile(a: Task, b: Task): boolean {
  return a.write_scopes.some((scope) => namesFile(scope) && b.write_scopes.includes(scope));
}

/** Whether the member who must act next on this task will do so unprompted. */
function willAct(state: TeamState, name: string | null, task: Task): boolean {
  const member = state.members.get(name ?? "");
  if (!member || member.left || member.human) return false;
  if (member.run) return ["busy", "asking"].includes(activityOf(state, member));
  // The turns of a client that joined by itself cannot be seen, so it counts as working until a stall is noticed.
  return !state.stalls.noticed.some((stall) => stall.task_id === task.id && stall.member === name);
}

/** Only a task that is moving holds others back, which is why holding back cannot stall a team. */
function isMoving(state: TeamState, task: Task): boolean {
  if (task.status === "planning" || task.status === "in_progress") return willAct(state, task.assignee, task);
  if (task.status !== "in_review") return true;
  return !task.escalated && silentReviewers(task).some(({ name }) => willAct(state, name, task));
}

/** What the tasks under way have declared, or been seen, to write. */
export class Writes {
  readonly #all: Overlap[];

  /** `member` does its own tasks one after another, so those that it is still editing do not count. */
  constructor(state: TeamState, member?: string) {
    const counts = (task: Task): boolean =>
      (task.assignee !== member || task.status !== "in_progress") && isMoving(state, task);
    const writesOf = (task: Task): Overlap[] => [
      ...task.write_scopes.map((path) => ({ task, path, isSameFile: namesFile(path) })),
      ...(editsOf(state, task.id)?.paths ?? []).map((path) => ({ task, path, isSameFile: true })),
    ];
    this.#all = state.board
      .active()
      .map(writesOf)
      .flatMap((writes) => (writes[0] && counts(writes[0].task) ? writes : []));
  }

  /** The worst overlap with these scopes, if there is one. */
  touching(scopes: readonly string[]): Overlap | undefined {
    if (scopes.length === 0) return undefined;
    const sameFile = this.#all.find(({ path, isSameFile }) => isSameFile && scopes.includes(path));
    const any = sameFile ?? this.#all.find(({ path }) => scopes.some((scope) => overlaps(scope, path)));
    return sameFile ?? (any && { ...any, isSameFile: false });
  }

  against(task: Task): Overlap | undefined {
    return this.touching(task.write_scopes);
  }
}
