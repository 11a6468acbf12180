import type { Draft } from "../draft.ts";
import { notify } from "../mail/rules.ts";
import { LEAD } from "../roster/state.ts";
import type { TeamState } from "../state.ts";
import { listOf } from "../text.ts";
import { changeTask } from "./lookup.ts";
import { isHandedIn, type Task } from "./task.ts";

/** The tasks that a member holds or has reserved, less those that it has handed in. */
export function unfinishedTasksOf({ board }: TeamState, member: string): Task[] {
  return board.all().filter((task) => task.assignee === member && !isHandedIn(task));
}

/** Puts a departed member's unfinished tasks back on the board. */
export function releaseTasksOf(draft: Draft, member: string): string[] {
  const ids = unfinishedTasksOf(draft.state, member).map(
    (task) => changeTask(draft, task, { type: "task.released" }).id,
  );
  if (ids.length > 0) {
    notify(draft, [LEAD], { kind: "task-released", content: draft.words.tasksReleased(member, listOf(ids)) });
  }
  return ids;
}
