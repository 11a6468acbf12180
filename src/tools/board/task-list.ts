import * as z from "zod";
import type { View } from "../../team/draft.ts";
import { subject } from "../../team/subjects.ts";
import type { Task } from "../../team/tasks/task.ts";
import { excerpt } from "../../team/text.ts";
import { RECENT, recentTasks } from "../list-tasks.ts";
import { everyTask } from "../view-task.ts";
import { type Card, cardOf } from "./frame.ts";
import { lookAt } from "./past-states.ts";
import { defineQuery, position } from "./query.ts";

const input = z.strictObject({
  /** Every word must occur, in any case. */
  search: z.string().max(200).default(""),
  member: z.string().optional(),
  /** How many finished tasks to give, newest first. */
  finished: z.int().min(1).default(RECENT),
  at: position.optional(),
});

type TaskQuery = z.output<typeof input>;

export interface TaskList {
  tasks: Card[];
  /** How many finished tasks match, whether given or not. */
  finished: number;
}

/** All that has been written in a task or about it, in any round. */
function textsOf(view: View, { id, title, content, plan }: Task): string[] {
  const said = view.history(subject.task(id)).flatMap((event) => {
    if (event.type === "task.voted") return event.vote.feedback;
    return "feedback" in event ? (event.feedback ?? []) : "note" in event ? (event.note ?? []) : [];
  });
  return [`${id} ${title}`, content, plan, ...said];
}

/** The task's card, if the task has every word. The card quotes the text around the first word that its title lacks. */
function matchingCard(view: View, task: Task, words: string[]): Card | undefined {
  const texts = textsOf(view, task);
  const lower = texts.map((text) => text.toLowerCase());
  if (!words.every((word) => lower.some((text) => text.includes(word)))) return undefined;
  const hidden = words.find((word) => !lower[0]?.includes(word));
  if (hidden === undefined) return cardOf(task);
  const index = lower.findIndex((text) => text.includes(hidden));
  const start = Math.max((lower[index]?.indexOf(hidden) ?? 0) - 30, 0);
  return {
    ...cardOf(task),
    match: `${start > 0 ? "…" : ""}${excerpt(texts[index]?.slice(start) ?? "", 100 + hidden.length)}`,
  };
}

/** This reads every task. */
function searchTasks(view: View, { search, member, finished }: TaskQuery): TaskList {
  const words = search.toLowerCase().match(/\S+/g);
  const tasks = everyTask(view).filter(({ assignee }) => !member || assignee === member);
  if (words) view.recall(tasks.map(({ id }) => subject.task(id)));
  const cards = tasks.flatMap((task) => (words ? (matchingCard(view, task, words) ?? []) : cardOf(task)));
  const isDone = ({ id }: Card): boolean => !view.state.board.get(id);
  const done = cards.filter(isDone).sort((a, b) => b.updated_at.localeCompare(a.updated_at));
  return { tasks: [...cards.filter((card) => !isDone(card)), ...done.slice(0, finished)], finished: done.length };
}

export const findTasks = defineQuery({
  name: "find_tasks",
  description:
    "The cards that match. Without a search or a member, only the finished tasks that are asked for are read.",
  input,
  scope: "member",
  async run({ session }, query): Promise<TaskList> {
    const look = await lookAt(session, query.at);
    if (query.search.trim() || query.member) return look((view) => searchTasks(view, query));
    const tasks = await recentTasks(session, query.finished, look);
    return { tasks: tasks.map(cardOf), finished: await look(({ state }) => state.board.finishedCount) };
  },
});
