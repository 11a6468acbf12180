import type * as z from "zod";
import type { TeamEvent } from "../events.ts";
import type { reviewer, task, vote } from "./events.ts";

/** Every status but that of a deleted task's tombstone. */
export const LISTED_STATUSES = [
  "pending",
  "blocked",
  "planning",
  "in_progress",
  "in_review",
  "landing",
  "completed",
  "cancelled",
] as const;

/** Inspectors' mean score must reach this. It is in hundredths, so that exactly 0.85 passes. */
export const PASS_MARK = 85;

export type Task = Readonly<z.output<typeof task>>;
export type TaskStatus = Task["status"];
export type Reviewer = z.output<typeof reviewer>;
export type Vote = z.output<typeof vote>;
export type TaskEvent = Extract<TeamEvent, { type: `task.${string}` }>;

export function isTaskEvent(event: TeamEvent): event is TaskEvent {
  return event.type.startsWith("task.");
}

export function isWaiting({ status }: Task): boolean {
  return status === "pending" || status === "blocked";
}

/** Its author is done with it, unless it is sent back. */
export function isHandedIn({ status }: Pick<Task, "status">): boolean {
  return status === "in_review" || status === "landing";
}

export function isActive(task: Task): boolean {
  return task.status === "planning" || task.status === "in_progress" || isHandedIn(task);
}

export function isOpen(task: Task): boolean {
  return isWaiting(task) || isActive(task);
}

/** The next move is the holder's. A task that is planning has a plan only while that waits for its answer. */
export function awaitsAuthor({ status, plan }: Task): boolean {
  return status === "in_progress" || (status === "planning" && !plan);
}

export function awaitsVotes({ status, escalated }: Task): boolean {
  return status === "in_review" && !escalated;
}

export function reviews(task: Task, member: string): boolean {
  return task.reviewers.some(({ name }) => name === member);
}

/** Reviewers who have not voted in this round. */
export function silentReviewers(task: Task): Reviewer[] {
  return task.reviewers.filter(({ name }) => !task.votes.some((vote) => vote.reviewer === name));
}

const UNSTARTED = { status: "pending", plan: "", votes: [], escalated: false } satisfies Partial<Task>;

function changesOf(task: Task, event: Exclude<TaskEvent, { type: "task.created" }>): Partial<Task> {
  switch (event.type) {
    case "task.edited":
      return event.changes;
    case "task.assigned":
    case "task.claimed":
      return { assignee: event.assignee, status: event.status ?? task.status, plan: "" };
    case "task.released":
      return { ...UNSTARTED, assignee: null };
    case "task.reopened":
      return { ...UNSTARTED, assignee: null, note: "", feedback: "", review_round: 0 };
    case "task.planned":
      return { plan: event.plan };
    case "task.plan_decided":
      return { ...(event.approved ? { status: "in_progress" } : { plan: "" }), feedback: event.feedback };
    case "task.submitted":
      return { status: "in_review", note: event.note, review_round: task.review_round + 1, votes: [] };
    case "task.voted":
      return { votes: [...task.votes.filter(({ reviewer }) => reviewer !== event.vote.reviewer), event.vote] };
    case "task.returned":
      return { status: "in_progress", feedback: event.feedback, escalated: false };
    case "task.escalated":
      return { escalated: true };
    case "task.accepted":
      return { status: "landing", note: event.note, escalated: false };
    case "task.completed":
      return { status: "completed", note: event.note, feedback: "", escalated: false };
    case "task.cancelled":
      return { status: "cancelled", escalated: false };
    case "task.deleted":
      return { status: "deleted", escalated: false };
  }
}

/** One task's fold. Whether a waiting task is blocked depends on other tasks, so the board decides that. */
export function evolveTask(before: Task | undefined, event: TaskEvent): Task {
  const { task_id: id, actor, time } = event;
  if (event.type === "task.created") {
    const { title, content, depends_on, write_scopes, assignee, reviewers, priority, estimate, cli } = event;
    // Every process folds every creation, and one literal is several times quicker than spreading parts.
    return {
      id,
      title,
      content,
      status: "pending",
      assignee,
      revision: 1,
      depends_on,
      write_scopes,
      reviewers,
      priority,
      estimate,
      cli,
      plan: "",
      note: "",
      feedback: "",
      review_round: 0,
      votes: [],
      escalated: false,
      created_seq: event.seq,
      created_by: actor,
      created_at: time,
      updated_by: actor,
      updated_at: time,
    };
  }
  const task = event.type === "task.reopened" ? event.task : before;
  if (!task) throw new Error(`"${id}" is not an open task`);
  return { ...task, ...changesOf(task, event), revision: task.revision + 1, updated_by: actor, updated_at: time };
}
