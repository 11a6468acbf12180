import { isDeepStrictEqual } from "node:util";
import type { TeamEvent } from "../../../src/team/events.ts";
import type { History } from "../harness/history.ts";

interface Task {
  status: "waiting" | "in_progress" | "completed" | "cancelled";
  assignee: string | null;
  prerequisites: string[];
  /** Its standing after each event, which is one for each revision. */
  revisions: string[];
}

/** Whether a waiting task is blocked changes without an event of its own, so both count as waiting. */
const standing = (status: string, assignee?: string | null) =>
  `${status.replace(/pending|blocked/, "waiting")}${assignee ? ` @${assignee}` : ""}`;

const isOpen = (task?: Task) => task?.status === "waiting" || task?.status === "in_progress";

/** A second, smaller statement of the task rules. Applies one event, and yields the rules that it breaks. */
function* apply(open: Map<string, Task>, task: Task, event: TeamEvent) {
  const broke = (rule: string) => `owners: event ${event.seq}, ${event.type} by ${event.actor}, ${rule}`;
  if (!isOpen(task)) yield broke("changes a finished task");
  switch (event.type) {
    case "task.claimed":
      if (task.status !== "waiting" || (task.assignee ?? event.assignee) !== event.assignee) {
        yield broke(`takes a task from ${task.assignee}`);
      }
      if (task.prerequisites.some((id) => open.has(id))) yield broke("starts a blocked task");
      Object.assign(task, { status: "in_progress", assignee: event.assignee });
      break;
    case "task.assigned":
      task.assignee = event.assignee;
      break;
    case "task.released":
      Object.assign(task, { status: "waiting", assignee: null });
      break;
    case "task.completed":
      if (task.status !== "in_progress" || task.assignee !== event.actor) yield broke("finishes another's task");
      task.status = "completed";
      break;
    case "task.cancelled":
      task.status = "cancelled";
      break;
  }
  const held = [...open.values()].filter((each) => each.status === "in_progress" && each.assignee === task.assignee);
  if (held.length > 1) yield broke(`gives ${task.assignee} a second task`);
}

/** No task has two owners, every answer about a task was true, and every view of the end is the same. */
export function* checkTasks({ events, calls, liveBoards, tasks, replayedTasks }: History) {
  const [all, open] = [new Map<string, Task>(), new Map<string, Task>()];
  for (const event of events) {
    if (!event.type.startsWith("task.") || !("task_id" in event) || !event.task_id) continue;
    if (event.type === "task.created") {
      const created: Task = {
        status: "waiting",
        assignee: event.assignee,
        prerequisites: event.depends_on,
        revisions: [],
      };
      all.set(event.task_id, created);
      open.set(event.task_id, created);
    }
    const task = all.get(event.task_id);
    if (!task) {
      yield `missing: event ${event.seq} is about a task that was never created`;
      continue;
    }
    yield* apply(open, task, event);
    task.revisions.push(standing(task.status, task.assignee));
    if (!isOpen(task)) open.delete(event.task_id);
  }

  for (const { member, tool, text } of calls) {
    for (const [told, id, status, assignee, revision] of text.matchAll(/^(\S+) \[(\w+)(?: @(\S+))?\] rev (\d+)/gm)) {
      const truth = all.get(id)?.revisions[Number(revision) - 1];
      if (truth !== standing(status, assignee)) yield `missing: ${member} was told "${told}", but it was ${truth}`;
      if (tool === "claim_task" && assignee !== member) yield `owners: ${member}'s claim returned "${told}"`;
    }
  }

  const board = [...open].map(([id, { status, assignee, prerequisites }]) => {
    const waiting = prerequisites.some((each) => open.has(each)) ? "blocked" : "pending";
    return `${id} [${status === "waiting" ? waiting : status}${assignee ? ` @${assignee}` : ""}]`;
  });
  for (const [member, text] of Object.entries(liveBoards)) {
    if (!isDeepStrictEqual(text.match(/^\S+ \[.*?\]/gm) ?? [], board))
      yield `replay: ${member}'s server has another board`;
  }
  const expected = [...all].map(([id, { revisions }]) => [id, revisions.at(-1), revisions.length]);
  const listed = tasks.map(({ id, status, assignee, revision }) => [id, standing(status, assignee), revision]);
  if (!isDeepStrictEqual(listed, expected)) yield "replay: a new process lists other tasks than the events give";
  if (!isDeepStrictEqual(replayedTasks, tasks)) yield "replay: replay from nothing differs from snapshot and tail";
}
