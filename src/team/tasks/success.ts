import type { View } from "../draft.ts";
import { Refusal } from "../refusal.ts";
import { isTeammate } from "../roster/lookup.ts";
import { subject } from "../subjects.ts";
import { listOf, unique } from "../text.ts";
import { holdersOf, knownTask, recallTasks } from "./lookup.ts";
import type { Task } from "./task.ts";

/** Tasks that an agent took on and then cancelled itself. The lead and people may call work off. */
function droppedTasks(view: View): Task[] {
  if (view.state.board.finished.cancelled === 0) return [];
  const endings = view.history(subject.finishedTasks);
  const ids = unique(endings.flatMap((event) => (event.type === "task.cancelled" ? event.task_id : [])));
  recallTasks(view, ids);
  return ids
    .map((id) => knownTask(view, id))
    .filter(({ id, status, updated_by }) => {
      const member = view.state.members.get(updated_by ?? "");
      const isAgents = member && isTeammate(member) && !member.human;
      return status === "cancelled" && isAgents && holdersOf(view, id).includes(member.name);
    });
}

/** For a board with no open task: refuses unless that means that the work was done. */
export function requireSuccess(view: View): void {
  const dropped = droppedTasks(view).map(({ id, updated_by }) => `${updated_by} cancelled its own ${id}`);
  if (dropped.length > 0) {
    const nextStep = "Have it done, or reopen it and cancel it yourself: crewline task update ID --reopen";
    throw new Refusal("NOT_COMPLETED", `No task is open, but ${listOf(dropped)}.`, nextStep);
  }
  if (view.state.board.finished.completed === 0) {
    throw new Refusal("NOT_COMPLETED", "Every task was cancelled, and none completed.", "See crewline log.");
  }
}
