import { silentReviewers, type Task } from "../tasks/task.ts";
import { named } from "../tasks/words.ts";
import { listOf } from "../text.ts";
import type { Warning } from "./detector.ts";

const NEXT_MOVES: Partial<Record<Task["status"], string>> = {
  pending: "Take it with claim_task",
  planning: "Send a plan with submit_plan",
  in_progress: "Carry on, or complete it with claim_task(status=completed)",
};

const SYMPTOMS: Record<Warning["kind"], (count: number) => string> = {
  "repeated-calls": (count) => `repeated the same calls ${count} times with the same results`,
  "tool-errors": (count) => `had ${count} tool calls fail in a short time`,
  "model-errors": (count) => `had ${count} turns fail in a short time`,
  "ping-pong": (count) => `traded ${count} messages in a row while no task moved`,
};

export const stallWords = {
  claimStale: (task: Task): string =>
    `${named(task)} still waits for you. ${NEXT_MOVES[task.status]}. If you cannot, release it and say why.`,
  workUnclaimed: (task: Task): string =>
    `Nobody has taken ${named(task)}, though a teammate is idle. Assign it with update_task, do it, or cancel it.`,
  nudgesIgnored: (member: string, task: Task, nudges: number): string =>
    `${named(task)} has not moved, and ${member} has had ${nudges} nudges about it. Ask why, or assign it to another.`,
  voteMissing: (task: Task): string => `The review of ${named(task)} waits for your vote. Call verify_task.`,
  reviewTimedOut: (task: Task): string =>
    `Voted: ${listOf(task.votes.map(({ reviewer, decision }) => `${reviewer} (${decision})`)) || "nobody"}. ` +
    `Silent: ${listOf(silentReviewers(task).map(({ name }) => name))}.`,
  holderGone: (member: string, task: Task): string =>
    `${member} has disconnected and still holds ${named(task)}. Wait for it, or release the task with update_task.`,
  loopReport: (members: readonly string[], { kind, count }: Warning): string =>
    `${members.join(" and ")} ${SYMPTOMS[kind](count)}. Nothing was stopped; step in if this is a loop.`,
  loopCorrection: ({ kind, count }: Warning): string =>
    `You have ${SYMPTOMS[kind](count)}. Stop, then try another way or report what blocks you.`,
};
