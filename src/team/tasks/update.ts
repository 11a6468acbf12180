import type { Draft } from "../draft.ts";
import { notify } from "../mail/rules.ts";
import { Refusal } from "../refusal.ts";
import { requireOperator } from "../roster/lookup.ts";
import type { Member } from "../roster/state.ts";
import { subject } from "../subjects.ts";
import { listOf, unique } from "../text.ts";
import { cancel, type Outcome } from "./finish.ts";
import { prerequisitesFirst } from "./graph.ts";
import { eligibleAuthor, refuseOwnReview, requireFree, requireMayChange, requireRoom } from "./guards.ts";
import { changeTask, holdersOf, knownTask, recallTasks, undeletedTask, wrongState } from "./lookup.ts";
import { callOffReview } from "./reviews.ts";
import { normaliseScopes } from "./scopes.ts";
import { expectedName, parseReviewers } from "./staffing.ts";
import { announceAssignment, startingStatus } from "./start.ts";
import { isActive, isOpen, isTaskEvent, isWaiting, type Task } from "./task.ts";

type Edits = Partial<
  Pick<Task, "title" | "content" | "depends_on" | "write_scopes" | "reviewers" | "priority" | "estimate" | "cli">
>;

export interface TaskUpdate extends Omit<Edits, "reviewers"> {
  task_id: string;
  expected_revision?: number;
  action?: "release" | "reopen" | "cancel" | "delete";
  assignee?: string;
  reviewers?: string[];
}

function refuseCycle(draft: Draft, id: string, depends_on: readonly string[]): void {
  prerequisitesFirst([id], (each) => (each === id ? depends_on : (draft.state.board.get(each)?.depends_on ?? [])));
}

function checkPrerequisites(draft: Draft, task: Task, depends_on: readonly string[]): void {
  const added = depends_on.filter((id) => !task.depends_on.includes(id)).map((id) => undeletedTask(draft, id));
  refuseCycle(draft, task.id, depends_on);
  if (isActive(task) && added.some(isOpen)) throw wrongState(task, "given an open prerequisite", "Release it too.");
}

function edit(draft: Draft, task: Task, update: TaskUpdate): Task {
  const { title, content, depends_on, write_scopes, reviewers, priority, estimate, cli } = update;
  const wanted: Edits = {
    title,
    content,
    depends_on: depends_on && unique(depends_on),
    write_scopes: write_scopes && normaliseScopes(write_scopes),
    reviewers: reviewers && parseReviewers(draft.state, reviewers, expectedName),
    priority,
    estimate,
    cli,
  };
  const changes: Edits = Object.fromEntries(
    Object.entries(wanted).filter(
      ([field, value]) => value !== undefined && JSON.stringify(value) !== JSON.stringify(task[field as keyof Edits]),
    ),
  );
  if (Object.keys(changes).length === 0) return task;
  if (!isOpen(task)) throw wrongState(task, "edited", "Reopen it too.");
  if (task.status === "in_review") throw wrongState(task, "edited", "Wait for the verdict.");
  if (task.status === "landing") throw wrongState(task, "edited", "Wait until it has landed, then reopen it.");
  if (changes.depends_on) checkPrerequisites(draft, task, changes.depends_on);
  if (changes.reviewers && update.assignee === undefined) refuseOwnReview(task.assignee, changes.reviewers);
  const edited = changeTask(draft, task, { type: "task.edited", changes });
  if (isActive(edited) && (changes.title ?? changes.content ?? changes.write_scopes) !== undefined) {
    const notice = draft.words.taskUpdated(edited, draft.actor);
    const quiet = (changes.content ?? changes.write_scopes) === undefined;
    notify(draft, [edited.assignee], { kind: "task-updated", task_id: task.id, content: notice, quiet });
  } else if (task.status === "blocked" && edited.status === "pending") {
    announceAssignment(draft, edited);
  }
  return edited;
}

function tellFormerOwner(draft: Draft, task: Task): void {
  const content = draft.words.taskRevoked(task, draft.actor);
  notify(draft, [task.assignee], { kind: "task-revoked", task_id: task.id, content, quiet: !isActive(task) });
}

function reassign(draft: Draft, task: Task, name: string): Task {
  const member = eligibleAuthor(draft.state, name, task.reviewers);
  if (member.name === task.assignee) return task;
  // A plan or a result belongs to its author, so a task inside a gate cannot change hands.
  if (!isWaiting(task) && task.status !== "in_progress") {
    throw wrongState(task, "reassigned", isOpen(task) ? "Release it too." : "Reopen it too.");
  }
  if (isActive(task)) requireFree(draft.state, member.name);
  const status = isActive(task) ? startingStatus(member) : undefined;
  const assigned = changeTask(draft, task, { type: "task.assigned", assignee: member.name, status });
  tellFormerOwner(draft, task);
  const content = draft.words.taskStarted(assigned);
  if (status) notify(draft, [member.name], { kind: "task-assigned", task_id: task.id, content });
  else announceAssignment(draft, assigned);
  return assigned;
}

function release(draft: Draft, task: Task): Task {
  if (!isOpen(task) || task.assignee === null) throw wrongState(task, "released", "Nobody holds it.");
  tellFormerOwner(draft, task);
  return changeTask(draft, task, { type: "task.released" });
}

function reopen(draft: Draft, task: Task): Task {
  if (isOpen(task)) throw wrongState(task, "reopened", "It is still open.");
  requireRoom(draft.state, 1);
  refuseCycle(draft, task.id, task.depends_on);
  return changeTask(draft, task, { type: "task.reopened", task });
}

function remove(draft: Draft, task: Task): Task {
  const finished = draft.history(subject.neededBy(task.id)).filter(isTaskEvent);
  const ids = unique([
    ...draft.state.board.dependentsOf(task.id).map(({ id }) => id),
    ...finished.map((e) => e.task_id),
  ]);
  recallTasks(draft, ids);
  const dependents = ids
    .map((id) => knownTask(draft, id))
    .filter((other) => other.status !== "deleted" && other.depends_on.includes(task.id));
  if (dependents.length > 0) {
    const cause = `${task.id} is a prerequisite of ${listOf(dependents.map(({ id }) => id))}.`;
    throw new Refusal("TASK_HAS_DEPENDENTS", cause, "Cancel it instead, or remove those dependencies first.");
  }
  if (isOpen(task)) tellFormerOwner(draft, task);
  return changeTask(draft, task, { type: "task.deleted", was: task.status });
}

/** Closes the ways around a plan, a check or a review. */
function checkGates(draft: Draft, me: Member, task: Task, { action, title, content, depends_on }: TaskUpdate): void {
  const { state } = draft;
  const isReviewed = task.reviewers.length > 0;
  const isHeldToGate = me.planFirst || task.status === "planning" || state.settings.check_command !== "";
  // Ending a task frees its dependents, just as completing it would. Releasing it first changes nothing about that.
  if (me.scope !== "operator" && (action === "cancel" || action === "delete")) {
    const isInUse = state.board.dependentsOf(task.id).length > 0 || holdersOf(draft, task.id).length > 0;
    if (isReviewed || (isHeldToGate && isInUse)) requireOperator(me, `${action} a gated task`);
  }
  if (action === "release" && task.status === "in_review") requireOperator(me, "take a task out of review");
  if (isReviewed && (title ?? content ?? depends_on) !== undefined)
    requireOperator(me, "change what a reviewed task asks for");
}

function checkUpdate(draft: Draft, me: Member, task: Task, update: TaskUpdate): void {
  const { task_id, expected_revision, action, ...fields } = update;
  if (expected_revision !== undefined && expected_revision !== task.revision) {
    const cause = `${task_id} is at revision ${task.revision}, not ${expected_revision}: someone changed it.`;
    throw new Refusal("TASK_STALE_REVISION", cause, "Read it again, then repeat your change if it still applies.");
  }
  if (fields.assignee !== undefined) requireOperator(me, "assign a task");
  if (fields.reviewers !== undefined) requireOperator(me, "set reviewers");
  requireMayChange(draft.state, me, task);
  // A cancelled task stays in sight, and a deleted one would let the job pass for done.
  if (action === "delete" && task.created_by !== me.name) requireOperator(me, "delete a task that someone else made");
  const hasFields = Object.values(fields).some((value) => value !== undefined);
  const ends = action === "cancel" || action === "delete";
  if (!action && !hasFields) throw new Refusal("INVALID_ARGUMENT", "Nothing to change.", "Give a field or an action.");
  if (ends && hasFields) throw new Refusal("INVALID_ARGUMENT", `${action} takes no other change.`, "Send it alone.");
  checkGates(draft, me, task, update);
}

/** Applies the action, then the edits, then the new assignee: all of them or none. */
export function updateTask(draft: Draft, me: Member, update: TaskUpdate): Outcome {
  recallTasks(draft, [update.task_id, ...(update.depends_on ?? [])]);
  let task = undeletedTask(draft, update.task_id);
  checkUpdate(draft, me, task, update);
  if (update.action && update.action !== "reopen") callOffReview(draft, task);
  if (update.action === "cancel" && task.status !== "cancelled") {
    if (!isOpen(task)) throw wrongState(task, "cancelled", "Reopen it first.");
    return cancel(draft, task);
  }
  if (update.action === "delete") task = remove(draft, task);
  if (update.action === "release") task = release(draft, task);
  if (update.action === "reopen") task = reopen(draft, task);
  task = edit(draft, task, update);
  if (update.assignee !== undefined) task = reassign(draft, task, update.assignee);
  return { task, unblocked: [] };
}
