import { Refusal } from "../refusal.ts";
import type { TeamState } from "../state.ts";
import type { Task } from "./task.ts";

/** The team's check for one revision of one task. A caller that has run it passes it to `completeTask` as proof. */
export interface Check {
  readonly task_id: string;
  readonly revision: number;
  readonly command: string;
  readonly seconds: number;
}

export function checkFor({ settings }: TeamState, { id, revision }: Task): Check | undefined {
  const { check_command: command, check_timeout_s: seconds } = settings;
  return command ? { task_id: id, revision, command, seconds } : undefined;
}

export function requirePassed(state: TeamState, task: Task, passed: Check | undefined): void {
  const due = checkFor(state, task);
  if (!due || (passed?.task_id === due.task_id && passed.revision === due.revision && passed.command === due.command))
    return;
  throw new Refusal(
    "CHECK_REQUIRED",
    `The team's check has not passed for revision ${task.revision} of ${task.id}: the task or the check changed.`,
    "Read the task again, then complete it.",
  );
}
