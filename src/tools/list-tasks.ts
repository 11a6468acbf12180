import * as z from "zod";
import type { TeamJournal } from "../journal/team-journal.ts";
import type { View } from "../team/draft.ts";
import { subject } from "../team/subjects.ts";
import { knownTask, recallTasks } from "../team/tasks/lookup.ts";
import { isOpen, isTaskEvent, LISTED_STATUSES, type Task } from "../team/tasks/task.ts";
import { unique } from "../team/text.ts";
import { defineTool } from "./tool.ts";
import { everyTask } from "./view-task.ts";

/** How many finished tasks a person is shown unasked. */
export const RECENT = 100;

/** Returns a function that lists the open tasks and those that finished last, as of event `through`. */
export async function recentTasks(team: TeamJournal, through: number, most = RECENT): Promise<(view: View) => Task[]> {
  const later = await team.store.count(subject.finishedTasks, through);
  const countAfter = async (seq: number): Promise<number> =>
    (await team.store.count(subject.finishedTasks, seq)) - later;
  // The journal is read forwards only, so step back until enough endings lie ahead.
  let after = through;
  for (let step = 1_000; after > 0 && (await countAfter(after)) < most; step *= 2) {
    after = Math.max(through - step, 0);
  }
  const endings = await team.history(subject.finishedTasks, after, await countAfter(after));
  const ids = unique(
    endings
      .filter(isTaskEvent)
      .slice(most > 0 ? -most : endings.length)
      .map(({ task_id }) => task_id),
  );
  return (view) => {
    recallTasks(view, ids);
    const finished = ids.map((id) => knownTask(view, id)).filter((task) => !isOpen(task) && task.status !== "deleted");
    return [...finished, ...view.state.board.all()];
  };
}

export const listTasks = defineTool({
  name: "list_tasks",
  description: "The open tasks and the finished ones, oldest first. finished: only this many of those, the latest.",
  input: z.strictObject({ status: z.enum(LISTED_STATUSES).optional(), finished: z.int().min(0).optional() }),
  scope: "member",
  effect: "reads",
  async run({ session }, { status, finished: most }) {
    const { seq, finished } = await session.read(({ state }) => ({ seq: state.seq, finished: state.board.finished }));
    const counts = Object.entries(finished).filter(([ending]) => ending === (status ?? ending));
    const total = counts.reduce((sum, [, count]) => sum + count, 0);
    const wanted = total === 0 ? 0 : most;
    const found = await session.peek(wanted === undefined ? everyTask : await recentTasks(session.team, seq, wanted));
    const tasks = found.filter((task) => task.status === (status ?? task.status));
    const left_out = Math.max(total - tasks.filter((task) => !isOpen(task)).length, 0);
    return { tasks: tasks.sort((a, b) => a.created_seq - b.created_seq), left_out: left_out || undefined };
  },
  text: ({ left_out }) =>
    left_out ? `Not shown: ${left_out} that finished earlier. Raise --finished to see them.` : "",
});
