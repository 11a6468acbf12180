import * as z from "zod";
import type { View } from "../team/draft.ts";
import { subject } from "../team/subjects.ts";
import { isOpen, isTaskEvent, LISTED_STATUSES, type Task } from "../team/tasks/task.ts";
import { unique } from "../team/text.ts";
import type { Session } from "./session.ts";
import { defineTool } from "./tool.ts";
import { everyTask, stillFinished } from "./view-task.ts";

/** How many finished tasks a person is shown unasked. */
export const RECENT = 100;

/** Sees the team now or, in a replay, as it was. */
export type Look = <T>(see: (view: View) => T) => Promise<T>;

/** The open tasks and the `most` that finished last, oldest first. Those that finished earlier are not read. */
export async function recentTasks(
  { team }: Session,
  most = RECENT,
  look: Look = (see) => team.peek(see),
): Promise<Task[]> {
  const { seq, total } = await look(({ state }) => ({ seq: state.seq, total: state.board.finishedCount }));
  const wanted = Math.min(most, total);
  // A task may have been reopened or deleted since it ended, and then more endings must be read.
  for (let limit = wanted; ; limit *= 2) {
    const endings = await team.latest(subject.finishedTasks, seq, limit);
    const ids = unique(endings.filter(isTaskEvent).map(({ task_id }) => task_id));
    const { finished, open } = await look((view) => ({
      finished: stillFinished(view, ids),
      open: view.state.board.all(),
    }));
    if (finished.length < wanted && endings.length === limit) continue;
    return [...finished.slice(0, wanted), ...open].sort((a, b) => a.created_seq - b.created_seq);
  }
}

export const listTasks = defineTool({
  name: "list_tasks",
  description: "The open tasks and the finished ones, oldest first. finished: only this many of those, the latest.",
  input: z.strictObject({ status: z.enum(LISTED_STATUSES).optional(), finished: z.int().min(0).optional() }),
  scope: "member",
  effect: "reads",
  async run({ session }, { status, finished: most }) {
    const finished = await session.read(({ state }) => state.board.finished);
    const counts = Object.entries(finished).filter(([ending]) => ending === (status ?? ending));
    const total = counts.reduce((sum, [, count]) => sum + count, 0);
    const wanted = total === 0 ? 0 : most;
    const found = await (wanted === undefined ? session.peek(everyTask) : recentTasks(session, wanted));
    const tasks = found.filter((task) => task.status === (status ?? task.status));
    const left_out = Math.max(total - tasks.filter((task) => !isOpen(task)).length, 0);
    return { tasks, left_out: left_out || undefined };
  },
  text: ({ left_out }) =>
    left_out ? `Not shown: ${left_out} that finished earlier. Raise --finished to see them.` : "",
});
