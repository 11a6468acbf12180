import type { Draft } from "../draft.ts";
import { notify } from "../mail/rules.ts";
import { LEAD } from "../roster/state.ts";
import { listOf } from "../text.ts";
import { changeTask } from "./lookup.ts";
import { isHandedIn } from "./task.ts";

/** Puts a departed member's tasks back on the board. Work that was handed in stays as it is: it is already done. */
export function releaseTasksOf(draft: Draft, member: string): string[] {
  const ids = draft.state.board
    .all()
    .filter((task) => task.assignee === member && !isHandedIn(task))
    .map((task) => changeTask(draft, task, { type: "task.released" }).id);
  if (ids.length > 0) {
    notify(draft, [LEAD], { kind: "task-released", content: draft.words.tasksReleased(member, listOf(ids)) });
  }
  return ids;
}
