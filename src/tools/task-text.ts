import type { View } from "../team/draft.ts";
import { whyHeldBack } from "../team/schedule/choose.ts";
import type { Outcome } from "../team/tasks/finish.ts";
import { knownTask, recallTasks } from "../team/tasks/lookup.ts";
import { scopeWarnings } from "../team/tasks/scopes.ts";
import { silentReviewers, type Task } from "../team/tasks/task.ts";
import { excerpt, listOf } from "../team/text.ts";
import { linesThatFit, textThatFits } from "./paging.ts";

/** A task with what its worker needs to know of the others. */
export interface TaskDetail extends Task {
  prerequisites: Pick<Task, "id" | "title" | "status" | "assignee" | "note">[];
  warnings: string[];
  /** Why it is not handed out, though it is ready. */
  held_back?: string;
  /** The diff of work under review. */
  change?: string;
}

export function detailOf(view: View, task: Task): TaskDetail {
  recallTasks(view, task.depends_on);
  const prerequisites = task.depends_on
    .map((id) => knownTask(view, id))
    .map(({ id, title, status, assignee, note }) => ({ id, title, status, assignee, note }));
  return {
    ...task,
    prerequisites,
    warnings: scopeWarnings(view.state.board, task),
    held_back: whyHeldBack(view.state, task),
  };
}

function tagOf({ status, assignee }: Pick<Task, "status" | "assignee">): string {
  return `[${status}${assignee ? ` @${assignee}` : ""}]`;
}

export function taskLine(task: Task & Pick<TaskDetail, "held_back">): string {
  const held = task.held_back ? ` (held back: ${excerpt(task.held_back, 200)})` : "";
  const after = task.status === "blocked" ? ` (after ${listOf(task.depends_on, 5)})` : held;
  return `${task.id} ${tagOf(task)} ${excerpt(task.title, 200)}${after}${task.escalated ? " (escalated)" : ""}`;
}

function prerequisiteLine(task: TaskDetail["prerequisites"][number]): string {
  const outcome = task.status === "cancelled" ? "its work was NOT done" : task.note;
  return `After ${task.id} ${tagOf(task)} ${excerpt(task.title, 80)}${outcome && `: ${outcome}`}`;
}

function reviewLines(task: Task): string[] {
  if (task.reviewers.length === 0) return [];
  const silent = task.status === "in_review" ? silentReviewers(task).map(({ name }) => name) : [];
  return [
    `Reviewers: ${task.reviewers.map(({ name, role }) => `${name}:${role}`).join(", ")}`,
    ...task.votes.map(({ reviewer, decision, feedback }) => `Vote by ${reviewer}: ${decision}. ${feedback}`),
    silent.length > 0 ? `Round ${task.review_round} waits for ${listOf(silent)}.` : "",
    task.escalated ? "Escalated: an operator settles it with verify_task." : "",
  ];
}

function detailText(task: TaskDetail): string {
  return [
    `${task.id} ${tagOf(task)} rev ${task.revision}: ${task.title}`,
    task.content,
    task.write_scopes.length > 0 ? `Write scopes: ${task.write_scopes.join(", ")}` : "",
    task.priority ? `Priority: ${task.priority}` : "",
    task.estimate ? `Estimate: ${task.estimate} min` : "",
    task.cli ? `For: ${task.cli}` : "",
    ...(task.held_back ? [`Held back: ${task.held_back}. Naming it in claim_task takes it anyway.`] : task.warnings),
    ...task.prerequisites.map(prerequisiteLine),
    task.plan && `Plan: ${task.plan}`,
    task.note && `Note: ${task.note}`,
    task.feedback && `Feedback: ${task.feedback}`,
    ...reviewLines(task),
    task.status === "planning" ? "Change nothing until a plan sent with submit_plan is approved." : "",
    task.change,
  ]
    .filter(Boolean)
    .join("\n");
}

/** The part of a task's text from `cursor` on that fits in a result, with the way to the rest. */
export function detailPage(task: TaskDetail, cursor: number, resultBytes: number): string {
  const rest = detailText(task).slice(cursor);
  const page = textThatFits(rest, resultBytes);
  if (page.length === rest.length) return page;
  return `${page}\n[Cut. Read on with view_task(action=get, task_id=${task.id}, cursor=${cursor + page.length}).]`;
}

/** As many of `tasks` as fit in a result when shown a line each. */
export function tasksThatFit(tasks: readonly Task[], resultBytes: number): Task[] {
  return linesThatFit(tasks, taskLine, resultBytes);
}

export function outcomeText({ task, unblocked }: Outcome): string {
  const freed = task.status === "cancelled" ? "No longer waiting for it, though its work was not done" : "Now ready";
  const ready = unblocked.length > 0 ? ` ${freed}: ${listOf(unblocked, 10)}.` : "";
  return `${task.id} ${tagOf(task)} rev ${task.revision}.${ready}`;
}
