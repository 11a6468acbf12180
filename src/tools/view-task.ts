import * as z from "zod";
import type { View } from "../team/draft.ts";
import { LIMITS } from "../team/limits.ts";
import { text } from "../team/parse.ts";
import { Refusal } from "../team/refusal.ts";
import type { Member } from "../team/roster/state.ts";
import { whyHeldBack } from "../team/schedule/choose.ts";
import { Writes } from "../team/schedule/overlaps.ts";
import { subject } from "../team/subjects.ts";
import { knownTask, recallTasks } from "../team/tasks/lookup.ts";
import { claimable } from "../team/tasks/start.ts";
import { isOpen, isTaskEvent, LISTED_STATUSES, reviews, type Task } from "../team/tasks/task.ts";
import { unique } from "../team/text.ts";
import { changeUnderReview } from "./landing.ts";
import { detailOf, detailPage, type TaskDetail, taskLine, tasksThatFit } from "./task-text.ts";
import { type Call, defineTool } from "./tool.ts";

const input = z.strictObject({
  action: z.enum(["list", "get", "claimable", "in_review"]).optional(),
  task_id: text(LIMITS.name).optional(),
  status: z.enum(LISTED_STATUSES).optional(),
  cursor: z.int().min(0).optional(),
});

export interface TaskPage {
  tasks: Task[];
  /** Pass it as `cursor` for the next page. */
  next_cursor?: number;
  /** On the open board: how many tasks it leaves out. */
  finished?: { completed: number; cancelled: number };
}

/** Those of these tasks that have been neither reopened nor deleted since they ended. */
export function stillFinished(view: View, ids: readonly string[]): Task[] {
  recallTasks(view, ids);
  return ids.map((id) => knownTask(view, id)).filter((task) => !isOpen(task) && task.status !== "deleted");
}

/** Every task but the deleted ones, oldest first. This one does grow with history. */
export function everyTask(view: View): Task[] {
  const ids = unique(view.history(subject.finishedTasks).flatMap((event) => (isTaskEvent(event) ? event.task_id : [])));
  return [...stillFinished(view, ids), ...view.state.board.all()].sort((a, b) => a.created_seq - b.created_seq);
}

/** Pages by creation order, so tasks that finish between two pages make it skip nothing. */
export function pageOf(tasks: readonly Task[], cursor: number, resultBytes: number): TaskPage {
  const rest = tasks.filter((task) => task.created_seq > cursor).sort((a, b) => a.created_seq - b.created_seq);
  const page = tasksThatFit(rest, resultBytes);
  return { tasks: page, next_cursor: page.length < rest.length ? page.at(-1)?.created_seq : undefined };
}

const FINISHED_PER_PAGE = 100;

async function finishedPage({ session, resultBytes }: Call, status: string, cursor: number): Promise<TaskPage> {
  const endings = (await session.team.history(subject.finishedTasks, cursor, FINISHED_PER_PAGE)).filter(isTaskEvent);
  const current = await session.read((view) => {
    view.recall(endings.map(({ task_id }) => subject.task(task_id)));
    // A task that was reopened or deleted since has a later event than this ending.
    return endings
      .filter(
        ({ type, seq, task_id }) =>
          type === `task.${status}` && view.history(subject.task(task_id)).at(-1)?.seq === seq,
      )
      .map(({ seq, task_id }) => ({ seq, task: knownTask(view, task_id) }));
  });
  const tasks = tasksThatFit(
    current.map(({ task }) => task),
    resultBytes,
  );
  if (tasks.length < current.length) return { tasks, next_cursor: current[tasks.length - 1]?.seq };
  return { tasks, next_cursor: endings.length === FINISHED_PER_PAGE ? endings.at(-1)?.seq : undefined };
}

function openTasks({ state }: View, me: Member, action: z.output<typeof input>["action"]): Task[] {
  if (action === "claimable") return [...claimable(state, me)];
  if (action !== "in_review") return state.board.all();
  const isMine = (task: Task): boolean => me.scope === "operator" || reviews(task, me.name);
  return state.board.active().filter((task) => task.status === "in_review" && isMine(task));
}

export function pageText({ tasks, next_cursor, finished }: TaskPage): string {
  const counts = Object.entries(finished ?? {}).filter(([, count]) => count > 0);
  return [
    tasks.length > 0 || next_cursor ? tasks.map(taskLine).join("\n") : finished ? "No open tasks." : "No such tasks.",
    next_cursor && `More: view_task(cursor=${next_cursor}) with the same filters.`,
    counts.length > 0 && `Not shown: ${counts.map(([status, count]) => `${count} ${status}`).join(", ")}.`,
  ]
    .filter(Boolean)
    .join("\n");
}

export const viewTask = defineTool({
  name: "view_task",
  description:
    "Show tasks. list (default): open ones, or those in status. get: one in full. in_review: yours to review.",
  input,
  scope: "member",
  effect: "reads",
  async run(call, args): Promise<TaskPage | { task: TaskDetail; page: string }> {
    const { task_id, status, cursor = 0, action = task_id ? "get" : "list" } = args;
    if (action === "get") {
      if (!task_id) throw new Refusal("INVALID_ARGUMENT", "task_id is required with get.", "Add it and try again.");
      const detail = await call.session.read((view) => detailOf(view, knownTask(view, task_id)));
      const task = { ...detail, change: await changeUnderReview(call.session, detail) };
      return { task, page: detailPage(task, cursor, call.resultBytes) };
    }
    if (action === "list" && (status === "completed" || status === "cancelled"))
      return finishedPage(call, status, cursor);
    return call.session.read((view, me) => {
      const writes = new Writes(view.state);
      const explained = (task: Task): Task & { held_back?: string } => {
        const held_back = whyHeldBack(view.state, task, writes);
        return held_back ? { ...task, held_back } : task;
      };
      const tasks = openTasks(view, me, action)
        .filter((task) => !status || task.status === status)
        .map(explained);
      const finished = action === "list" && !status ? view.state.board.finished : undefined;
      return { ...pageOf(tasks, cursor, call.resultBytes), finished };
    });
  },
  text: (data) => ("task" in data ? data.page : pageText(data)),
});
