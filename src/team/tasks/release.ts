import type { Draft } from "../draft.ts";
import { notify } from "../mail/rules.ts";
import { LEAD } from "../roster/state.ts";
import { listOf } from "../text.ts";
import { changeTask } from "./lookup.ts";

/** Puts a departed member's tasks back on the board. Work that is in review stays there: it is already done. */
export function releaseTasksOf(draft: Draft, member: string): string[] {
  const ids = draft.state.board
    .all()
    .filter((task) => task.assignee === member && task.status !== "in_review")
    .map((task) => changeTask(draft, task, { type: "task.released" }).id);
  if (ids.length > 0) {
    notify(draft, [LEAD], { kind: "task-released", content: draft.words.tasksReleased(member, listOf(ids)) });
  }
  return ids;
}
