import type { Draft, View } from "../draft.ts";
import type { EventBody } from "../events.ts";
import { Refusal } from "../refusal.ts";
import { subject } from "../subjects.ts";
import { didYouMean, quote } from "../text.ts";
import { evolveTask, isTaskEvent, type Task } from "./task.ts";

/** Loads the history of those tasks that are no longer open, in one go. */
export function recallTasks(view: View, ids: readonly string[]): void {
  view.recall(ids.filter((id) => !view.state.board.get(id)).map(subject.task));
}

/** A task in any state, deleted included. */
export function findTask(view: View, id: string): Task | undefined {
  return (
    view.state.board.get(id) ??
    view.history(subject.task(id)).filter(isTaskEvent).reduce<Task | undefined>(evolveTask, undefined)
  );
}

/** `coming` names tasks that do not exist yet, but that a misspelt id may mean. */
export function knownTask(view: View, id: string, coming: Iterable<string> = []): Task {
  const task = findTask(view, id);
  if (task) return task;
  const open = view.state.board.all().map((each) => each.id);
  const hint = didYouMean(/^\d+$/.test(id) ? `task-${id}` : id, [...open, ...coming]);
  throw new Refusal("TASK_NOT_FOUND", `There is no task ${quote(id)}.`, `${hint}List them with view_task.`);
}

export function undeletedTask(view: View, id: string, coming?: Iterable<string>): Task {
  const task = knownTask(view, id, coming);
  if (task.status !== "deleted") return task;
  throw new Refusal("TASK_DELETED", `${id} was deleted.`, "Create a new task instead.");
}

/** Everyone who has ever had this task, or had it reserved. */
export function holdersOf(view: View, id: string): string[] {
  return view.history(subject.task(id)).flatMap((event) => ("assignee" in event && event.assignee) || []);
}

export function wrongState(task: Task, wanted: string, nextStep: string): Refusal {
  return new Refusal("TASK_INVALID_TRANSITION", `${task.id} is ${task.status}, so it cannot be ${wanted}.`, nextStep);
}

type TaskChange<Body = EventBody> = Body extends { type: `task.${string}` } ? Omit<Body, "task_id"> : never;

/** Emits an event about `task` and returns the task as it then stands. */
export function changeTask(draft: Draft, task: Task, change: TaskChange): Task {
  const event = draft.emit({ ...change, task_id: task.id });
  return draft.state.board.get(task.id) ?? evolveTask(task, event);
}
