import { excerpt } from "../text.ts";
import { PASS_MARK, type Reviewer, type Task } from "./task.ts";

/** A task as notices name it. */
export const named = (task: Task): string => `${task.id} "${excerpt(task.title)}"`;

/** The parts that are not empty, a line each. */
export const lines = (...parts: string[]): string => parts.filter(Boolean).join("\n");

const REVIEW_BRIEFS: Record<Reviewer["role"], string> = {
  verifier: "Check that it does what the task asks, then call verify_task with pass or fail and your reasons.",
  challenger: "Hunt for one or two serious blind spots, then call verify_task with pass or fail and your reasons.",
  inspector:
    "Weigh correctness 0.3, completeness 0.2, consistency 0.2, clarity 0.1, security 0.1 and performance 0.1, " +
    `then call verify_task with a score from 0 to 1 and your reasons. A mean of ${PASS_MARK / 100} passes.`,
};

export const taskWords = {
  taskAssigned: (task: Task): string => `${named(task)} is yours and ready. Take it with claim_task.`,
  taskReserved: (task: Task): string => `${named(task)} is reserved for you. You will be told when it is ready.`,
  /** With `inputsFollow`, the notes of its prerequisites come after this mail. */
  taskStarted: (task: Task, inputsFollow = false): string =>
    lines(
      `${named(task)} is now yours; no claim is needed.`,
      task.content,
      task.feedback && `Feedback on an earlier attempt: ${task.feedback}`,
      task.write_scopes.length > 0 ? `Write scopes: ${task.write_scopes.join(", ")}` : "",
      task.depends_on.length > 0 && !inputsFollow ? "view_task(action=get) has its prerequisites' notes." : "",
      task.status === "planning"
        ? "Change nothing until a plan sent with submit_plan is approved."
        : "When it is done, call claim_task(status=completed) with a note.",
    ),
  taskUpdated: (task: Task, by: string): string => `${by} changed your task ${named(task)}. Read it again.`,
  taskRevoked: (task: Task, by: string): string => `${by} took ${named(task)} from you. Stop work on it.`,
  taskCancelled: (task: Task, by: string): string => `${by} cancelled ${named(task)}. Work on it stops.`,
  taskCompleted: (task: Task, open: number): string =>
    lines(
      `${task.assignee} completed ${named(task)}. ${open === 0 ? "All tasks are finished." : `${open} open.`}`,
      excerpt(task.note, 400),
    ),
  planSubmitted: (task: Task, request: string): string =>
    lines(`${task.assignee} has a plan for ${named(task)}. Answer with approve(request_id=${request}).`, task.plan),
  planApproved: (task: Task): string => lines(`Your plan for ${named(task)} is approved. Go ahead.`, task.feedback),
  planRejected: (task: Task): string =>
    lines(`Your plan for ${named(task)} was rejected. Send a new one with submit_plan.`, task.feedback),
  reviewRequested: (task: Task, role: Reviewer["role"]): string =>
    lines(
      `Review ${named(task)} by ${task.assignee} (round ${task.review_round}). view_task(action=get) shows the work.`,
      REVIEW_BRIEFS[role],
      task.note && `Author's note: ${task.note}`,
    ),
  reviewCalledOff: (task: Task): string => `${named(task)} no longer needs your review.`,
  reviewPassed: (task: Task): string =>
    `${named(task)} passed its review and ${task.status === "landing" ? "waits to land" : "is complete"}.`,
  noReasonGiven: "No reason was given. Ask what should change.",
  reviewFailed: (task: Task): string =>
    lines(`${named(task)} failed its review. Fix this, then complete it again:`, task.feedback),
  reviewSummaryWanted: (task: Task, objections: string): string =>
    lines(
      `${named(task)} failed its last allowed review. Send the lead a short summary of where it stands.`,
      objections,
    ),
  reviewEscalated: (task: Task, reason: string): string =>
    lines(
      `The review of ${named(task)} is stuck. Settle it with verify_task: pass completes it, fail sends it back.`,
      reason,
    ),
  roundsUsedUp: (task: Task, objections: string): string => lines(`It failed round ${task.review_round}.`, objections),
  reviewersLeft: (names: string): string => `These reviewers have left: ${names}.`,
};
