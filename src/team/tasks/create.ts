import type { Draft } from "../draft.ts";
import { LIMITS } from "../limits.ts";
import { concerning, Refusal } from "../refusal.ts";
import { requireOperator } from "../roster/lookup.ts";
import type { Member } from "../roster/state.ts";
import { quote, unique } from "../text.ts";
import { numberOf } from "./board.ts";
import { prerequisitesFirst } from "./graph.ts";
import { refuseOwnReview, requireMayChange, requireRoom } from "./guards.ts";
import { changeTask, findTask, knownTask, recallTasks, undeletedTask, wrongState } from "./lookup.ts";
import { normaliseScopes } from "./scopes.ts";
import { type Naming, parseReviewers, presentName } from "./staffing.ts";
import { announceAssignment } from "./start.ts";
import { isWaiting, type Task } from "./task.ts";

export interface TaskSpec {
  title: string;
  content?: string;
  task_id?: string;
  depends_on?: string[];
  depended_by?: string[];
  write_scopes?: string[];
  assignee?: string;
  reviewers?: string[];
  /** Lets a retry find the task that its first attempt made. */
  key?: string;
  priority?: number;
  estimate?: number;
  cli?: string;
}

type Entry = TaskSpec & { index: number };

function inField<T>({ index }: Entry, field: keyof TaskSpec, check: () => T): T {
  return concerning(["tasks", index, field], check);
}

function checkNewId(draft: Draft, id: string, batch: ReadonlyMap<string, Entry>): void {
  if (!/^[\p{L}\p{N}][\p{L}\p{M}\p{N}._-]*$/u.test(id)) {
    const nextStep = "Use letters, digits, dots, hyphens and underscores, starting with a letter or digit.";
    throw new Refusal("INVALID_ARGUMENT", `${quote(id)} is not a task id.`, nextStep);
  }
  if (batch.has(id) || findTask(draft, id)) {
    const cause = batch.has(id) ? `${id} appears twice.` : `${id} already exists, and ids are never reused.`;
    throw new Refusal("TASK_ID_TAKEN", cause, "Choose another id, or leave it out.");
  }
}

/** Gives each spec its id, numbering around those that the batch names itself. */
function identify(draft: Draft, specs: readonly TaskSpec[]): Map<string, Entry> {
  const given = new Set(specs.map((spec) => numberOf(spec.task_id ?? "")));
  const batch = new Map<string, Entry>();
  let number = draft.state.board.lastNumber;
  for (const [index, spec] of specs.entries()) {
    const { task_id } = spec;
    if (task_id) concerning(["tasks", index, "task_id"], () => checkNewId(draft, task_id, batch));
    else for (number++; given.has(number); ) number++;
    batch.set(task_id ?? `task-${number}`, { ...spec, index });
  }
  return batch;
}

/** The prerequisites of every task that the batch adds or changes. */
function edgesOf(draft: Draft, me: Member, batch: ReadonlyMap<string, Entry>): Map<string, string[]> {
  const edges = new Map([...batch].map(([id, spec]) => [id, new Set(spec.depends_on)]));
  for (const [id, spec] of batch) {
    for (const prerequisite of spec.depends_on ?? []) {
      if (!batch.has(prerequisite)) inField(spec, "depends_on", () => undeletedTask(draft, prerequisite, batch.keys()));
    }
    for (const dependent of spec.depended_by ?? []) {
      const earlier =
        edges.get(dependent) ??
        new Set(inField(spec, "depended_by", () => waitingTask(draft, me, dependent)).depends_on);
      edges.set(dependent, earlier.add(id));
    }
  }
  for (const [id, { size }] of edges) {
    if (size <= LIMITS.dependencies) continue;
    const cause = `${id} would have ${size} prerequisites; the limit is ${LIMITS.dependencies}.`;
    throw new Refusal("INVALID_ARGUMENT", cause, "Group some behind one task.");
  }
  return new Map([...edges].map(([id, prerequisites]) => [id, [...prerequisites]]));
}

function waitingTask(draft: Draft, me: Member, id: string): Task {
  const task = undeletedTask(draft, id);
  requireMayChange(draft.state, me, task);
  if (!isWaiting(task)) throw wrongState(task, "given a new prerequisite", "Release or reopen it first.");
  return task;
}

/** Adds a whole graph or nothing. Returns the tasks in the order given. */
export function createTasks(
  draft: Draft,
  me: Member,
  specs: readonly TaskSpec[],
  naming: Naming = presentName,
): Task[] {
  const { state } = draft;
  concerning(["tasks"], () => requireRoom(state, specs.length));
  if (specs.some((spec) => spec.assignee || spec.reviewers?.length)) requireOperator(me, "set assignee or reviewers");
  const named = specs.flatMap((spec) => [spec.task_id ?? [], spec.depends_on ?? [], spec.depended_by ?? []].flat());
  recallTasks(draft, unique(named));

  const batch = identify(draft, specs);
  const edges = edgesOf(draft, me, batch);
  // Unless an existing task gains a prerequisite, no cycle can run through one.
  const mayLoopBack = edges.size > batch.size;
  const order = prerequisitesFirst(
    edges.keys(),
    (id) => edges.get(id) ?? (mayLoopBack ? state.board.get(id)?.depends_on : undefined) ?? [],
    (id) => ["tasks", batch.get(id)?.index ?? -1, "depends_on"],
  );
  const creations = [...order].flatMap((task_id) => {
    const spec = batch.get(task_id);
    if (!spec) return [];
    const reviewers = inField(spec, "reviewers", () => parseReviewers(state, spec.reviewers ?? [], naming));
    const assignee = inField(spec, "assignee", () => (spec.assignee ? naming(state, spec.assignee) : null));
    inField(spec, "assignee", () => refuseOwnReview(assignee, reviewers));
    const write_scopes = inField(spec, "write_scopes", () => normaliseScopes(spec.write_scopes ?? []));
    const { title, content = "", priority, estimate, cli, key } = spec;
    const depends_on = edges.get(task_id) ?? [];
    return { task_id, title, content, depends_on, write_scopes, assignee, reviewers, priority, estimate, cli, key };
  });

  for (const creation of creations) draft.emit({ type: "task.created", ...creation });
  for (const [id, depends_on] of edges) {
    if (!batch.has(id)) changeTask(draft, knownTask(draft, id), { type: "task.edited", changes: { depends_on } });
  }
  const tasks = [...batch.keys()].map((id) => knownTask(draft, id));
  for (const task of tasks) announceAssignment(draft, task);
  return tasks;
}
