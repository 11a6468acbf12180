import type { Draft } from "../draft.ts";
import { notify } from "../mail/rules.ts";
import { LEAD, USER } from "../roster/state.ts";
import type { Task } from "../tasks/task.ts";

/** Those who hear how a task ends. The person reads the board, so is not mailed about each task. */
export function followersOf(task: Task): string[] {
  return [LEAD, task.created_by].filter((name) => name !== USER);
}

export function reportCompletion(draft: Draft, task: Task): void {
  const followers = followersOf(task).filter((name) => name !== task.assignee);
  const content = draft.words.taskCompleted(task, draft.state.board.size);
  notify(draft, followers, { kind: "task-completed", task_id: task.id, content });
}
