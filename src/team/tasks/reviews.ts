import type { Draft } from "../draft.ts";
import { accept } from "../landing/rules.ts";
import { notify } from "../mail/rules.ts";
import { Refusal } from "../refusal.ts";
import { type Member, USER } from "../roster/state.ts";
import { listOf, quote } from "../text.ts";
import type { Outcome } from "./finish.ts";
import { superiorOf } from "./guards.ts";
import { changeTask, undeletedTask, wrongState } from "./lookup.ts";
import { releaseTasksOf } from "./release.ts";
import { PASS_MARK, type Reviewer, silentReviewers, type Task, type Vote } from "./task.ts";

export function requestReview(draft: Draft, done: Task, note: string): Task {
  const task = changeTask(draft, done, { type: "task.submitted", note });
  for (const { name, role } of task.reviewers) {
    notify(draft, [name], {
      kind: "task-review-request",
      task_id: task.id,
      content: draft.words.reviewRequested(task, role),
    });
  }
  return task;
}

/** Verifiers and challengers must all be in, and one fail among them decides; then the inspectors' mean counts. */
function verdictOf(task: Task): "pass" | "fail" | undefined {
  const silent = silentReviewers(task);
  if (silent.some(({ role }) => role !== "inspector")) return undefined;
  if (task.votes.some(({ decision }) => decision === "fail")) return "fail";
  if (silent.length > 0) return undefined;
  const scores = task.votes.flatMap(({ decision }) => (typeof decision === "number" ? Math.round(decision * 100) : []));
  return scores.reduce((sum, score) => sum + score, 0) >= PASS_MARK * scores.length ? "pass" : "fail";
}

function objections({ words }: Draft, task: Task): string {
  return task.votes
    .filter(({ decision }) => decision === "fail" || (typeof decision === "number" && decision * 100 < PASS_MARK))
    .map(({ reviewer, decision, feedback }) => `${reviewer} (${decision}): ${feedback || words.noReasonGiven}`)
    .join("\n");
}

/** Hands a stuck review to the operators, once. */
export function escalate(draft: Draft, stuck: Task, reason: string): Task {
  if (stuck.escalated) return stuck;
  const task = changeTask(draft, stuck, { type: "task.escalated" });
  const content = draft.words.reviewEscalated(task, reason);
  notify(draft, [superiorOf(task.assignee)], { kind: "review-escalated", task_id: task.id, content, toActor: true });
  return task;
}

function pass(draft: Draft, reviewed: Task): Outcome {
  const outcome = accept(draft, reviewed, reviewed.note);
  const content = draft.words.reviewPassed(outcome.task);
  // Only an author that waits in a call needs to hear it now. A launched one is woken by its next task, or by a return.
  const quiet =
    outcome.task.status === "landing" || draft.state.members.get(reviewed.assignee ?? "")?.run !== undefined;
  notify(draft, [reviewed.assignee], { kind: "task-verified", task_id: reviewed.id, content, quiet });
  return outcome;
}

function sendBack(draft: Draft, reviewed: Task, feedback: string): Task {
  const task = changeTask(draft, reviewed, { type: "task.returned", feedback });
  if (task.assignee && draft.state.members.get(task.assignee)?.left) {
    releaseTasksOf(draft, task.assignee);
    return undeletedTask(draft, task.id);
  }
  notify(draft, [task.assignee], { kind: "task-revision", task_id: task.id, content: draft.words.reviewFailed(task) });
  return task;
}

function fail(draft: Draft, task: Task): Task {
  if (task.review_round < draft.state.settings.max_review_rounds) return sendBack(draft, task, objections(draft, task));
  if (!task.escalated) {
    const content = draft.words.reviewSummaryWanted(task, objections(draft, task));
    notify(draft, [task.assignee], { kind: "task-revision", task_id: task.id, content });
  }
  return escalate(draft, task, draft.words.roundsUsedUp(task, objections(draft, task)));
}

function parseDecision(typed: string, role: Reviewer["role"]): Vote["decision"] {
  const word = typed.toLowerCase();
  if (role !== "inspector") {
    if (word === "pass" || word === "fail") return word;
    throw new Refusal("INVALID_ARGUMENT", `The decision cannot be ${quote(typed)}.`, `Give "pass" or "fail".`);
  }
  const score = Number(typed);
  if (score >= 0 && score <= 1) return Math.round(score * 100) / 100;
  throw new Refusal("INVALID_ARGUMENT", `An inspector cannot give ${quote(typed)}.`, "Give a score from 0 to 1.");
}

/** A reviewer's vote, or an operator's ruling on an escalated review. */
export function verifyTask(draft: Draft, me: Member, id: string, typed: string, feedback: string): Outcome {
  const task = undeletedTask(draft, id);
  if (task.status !== "in_review") throw wrongState(task, "reviewed", "See view_task(action=in_review).");
  const isAuthor = task.assignee === me.name && me.name !== USER;
  if (task.escalated && me.scope === "operator" && !isAuthor) {
    if (parseDecision(typed, "verifier") === "pass") return pass(draft, task);
    return {
      task: sendBack(draft, task, feedback || objections(draft, task) || draft.words.noReasonGiven),
      unblocked: [],
    };
  }
  const reviewer = task.reviewers.find(({ name }) => name === me.name);
  if (!reviewer) {
    const cause = `${id} is reviewed by ${listOf(task.reviewers.map(({ name }) => name))}.`;
    throw new Refusal("TASK_UNAUTHORIZED", cause, "An operator other than the author settles it if it escalates.");
  }
  const vote = { reviewer: me.name, decision: parseDecision(typed, reviewer.role), feedback };
  const voted = changeTask(draft, task, { type: "task.voted", vote });
  const verdict = verdictOf(voted);
  if (verdict === "pass") return pass(draft, voted);
  return { task: verdict === "fail" ? fail(draft, voted) : voted, unblocked: [] };
}

/** Spares reviewers the work on a task that leaves its review without a verdict. */
export function callOffReview(draft: Draft, task: Task): void {
  if (task.status !== "in_review") return;
  const names = silentReviewers(task).map(({ name }) => name);
  notify(draft, names, {
    kind: "task-revoked",
    task_id: task.id,
    content: draft.words.reviewCalledOff(task),
    quiet: true,
  });
}

/** A review that waits for someone who has left can never end by itself. */
export function settleOrphanedReviews(draft: Draft): void {
  if (!draft.events.some(({ type }) => type === "member.left" || type === "task.submitted")) return;
  for (const task of draft.state.board.active().filter(({ status }) => status === "in_review")) {
    const gone = silentReviewers(task).filter(({ name }) => draft.state.members.get(name)?.left);
    if (gone.length > 0) escalate(draft, task, draft.words.reviewersLeft(listOf(gone.map(({ name }) => name))));
  }
}
