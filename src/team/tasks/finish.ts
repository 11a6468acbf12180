import type { Draft } from "../draft.ts";
import { notify } from "../mail/rules.ts";
import { followersOf, reportCompletion } from "../schedule/news.ts";
import { changeTask } from "./lookup.ts";
import { announceAssignment } from "./start.ts";
import { awaitsAuthor, type Task } from "./task.ts";

export interface Outcome {
  task: Task;
  /** Tasks that became ready. */
  unblocked: string[];
}

function freeDependents(draft: Draft, task: Task): Outcome {
  const ready = draft.state.board.dependentsOf(task.id).filter(({ status }) => status === "pending");
  for (const dependent of ready) announceAssignment(draft, dependent);
  return { task, unblocked: ready.map(({ id }) => id) };
}

/** Marks a task as completed. The caller has seen to its check, its review and its landing. */
export function finish(draft: Draft, open: Task, note: string): Outcome {
  const task = changeTask(draft, open, { type: "task.completed", note, depends_on: open.depends_on });
  reportCompletion(draft, task);
  return freeDependents(draft, task);
}

export function cancel(draft: Draft, open: Task): Outcome {
  const task = changeTask(draft, open, { type: "task.cancelled", depends_on: open.depends_on });
  const notice = { kind: "task-cancelled", task_id: task.id, content: draft.words.taskCancelled(task, draft.actor) };
  const [followers, wasAtWork] = [followersOf(task), awaitsAuthor(open)];
  notify(draft, [...followers, wasAtWork ? task.assignee : null], notice);
  // A member that was not working on it has nothing to stop.
  if (!wasAtWork && !followers.includes(task.assignee ?? ""))
    notify(draft, [task.assignee], { ...notice, quiet: true });
  return freeDependents(draft, task);
}
