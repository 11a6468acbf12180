import type { Draft, View } from "../draft.ts";
import { tasksInHand } from "../landing/lookup.ts";
import { accept } from "../landing/rules.ts";
import type { Change } from "../landing/state.ts";
import { LIMITS } from "../limits.ts";
import { Refusal } from "../refusal.ts";
import type { Member } from "../roster/state.ts";
import { listOf } from "../text.ts";
import { type Check, requirePassed } from "./check.ts";
import type { Outcome } from "./finish.ts";
import { requireHolder } from "./guards.ts";
import { undeletedTask, wrongState } from "./lookup.ts";
import { requestReview } from "./reviews.ts";
import type { Task, TaskStatus } from "./task.ts";

const BEFORE_COMPLETING: Partial<Record<TaskStatus, string>> = {
  pending: "Claim it first.",
  blocked: "Its prerequisites come first.",
  planning: "Call submit_plan and wait for its approval.",
  in_review: "Wait for the verdict.",
  landing: "It is about to land, and needs nothing more from you.",
};

function onlyHeldTask(view: View, me: Member): Task {
  const [task, ...others] = tasksInHand(view.state, me.name);
  if (!task) throw new Refusal("TASK_NOT_FOUND", "You hold no task.", "Claim one first.");
  if (others.length === 0) return task;
  const ids = listOf([task, ...others].map(({ id }) => id));
  throw new Refusal("INVALID_ARGUMENT", `You hold ${ids}.`, "Name one with task_id.");
}

/** The task that this member would complete, or the reason why it cannot. */
export function completable(view: View, me: Member, id: string | undefined): Task {
  const task = id === undefined ? onlyHeldTask(view, me) : undeletedTask(view, id);
  if (task.assignee !== null) requireHolder(me, task);
  if (task.status === "in_progress") return task;
  throw wrongState(task, "completed", BEFORE_COMPLETING[task.status] ?? "Claim another task.");
}

/** A second note says what was mended, so the first, which says what was built, stays. */
export function withNote(earlier: string, added: string): string {
  if (earlier.includes(added)) return earlier;
  return added.includes(earlier) ? added : `${earlier.slice(0, LIMITS.note)}\n${added}`;
}

export interface Completion {
  note: string;
  /** The check that the work has passed, or that the person has waived. */
  passed?: Check;
  /** What a worktree held. */
  change?: Change;
  /** That change has passed its review already, on an earlier tip. */
  isReviewed?: boolean;
}

export function completeTask(draft: Draft, me: Member, id: string | undefined, completion: Completion): Outcome {
  const { passed, change, isReviewed } = completion;
  const task = completable(draft, me, id);
  const note = withNote(task.note, completion.note);
  requirePassed(draft.state, task, passed);
  if (change) draft.emit({ type: "change.handed_in", ...change });
  if (task.reviewers.length === 0 || isReviewed) return accept(draft, task, note);
  return { task: requestReview(draft, task, note), unblocked: [] };
}
