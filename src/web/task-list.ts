import * as z from "zod";
import type { TeamJournal } from "../journal/team-journal.ts";
import type { View } from "../team/draft.ts";
import { subject } from "../team/subjects.ts";
import { isOpen, type Task } from "../team/tasks/task.ts";
import { excerpt } from "../team/text.ts";
import { RECENT, recentTasks } from "../tools/list-tasks.ts";
import { everyTask } from "../tools/view-task.ts";
import { type Card, cardOf, finishedCount, type Look } from "./frame.ts";

export const taskQuery = z.object({
  /** Every word must occur, in any case. */
  search: z.string().max(200).default(""),
  member: z.string().optional(),
  /** How many finished tasks to give, newest first. */
  finished: z.int().min(1).default(RECENT),
  at: z.int().min(0).optional(),
});

type TaskQuery = z.output<typeof taskQuery>;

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

/** The task's card if it has every word. It quotes the place of the first one that the card does not show anyway. */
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

/** Without a filter, only the finished tasks that are asked for are read. */
export async function listTasks(team: TeamJournal, query: TaskQuery, look: Look): Promise<TaskList> {
  if (!query.search.trim() && !query.member) {
    const { seq, finished } = await look(({ state }) => ({ seq: state.seq, finished: finishedCount(state) }));
    const tasks = await look(await recentTasks(team, seq, query.finished));
    // A task that was reopened or deleted takes up a place, and may leave the page short.
    const isFull = tasks.filter((task) => !isOpen(task)).length >= Math.min(query.finished, finished);
    if (isFull) return { tasks: tasks.map(cardOf), finished };
  }
  return look((view) => searchTasks(view, query));
}
