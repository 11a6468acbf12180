import type { Draft } from "../team/draft.ts";
import type { Catalogue } from "../team/language/index.ts";
import { LIMITS } from "../team/limits.ts";
import { Refusal } from "../team/refusal.ts";
import type { Member } from "../team/roster/state.ts";
import { createTasks, type TaskSpec } from "../team/tasks/create.ts";
import { findTask, recallTasks } from "../team/tasks/lookup.ts";
import { isOpen, type Task } from "../team/tasks/task.ts";
import { excerpt, listOf, quote, unique } from "../team/text.ts";
import { append, type Item, type Plan } from "./plan.ts";

export interface NamedPlan extends Plan {
  /** Tells a worker where its task is from. */
  origin(words: Catalogue): string;
}

export interface Imported {
  format: string;
  tasks: Task[];
  skipped: { id: string; reason: string }[];
  notes: string[];
}

function about({ place }: Item, refusal: Refusal): Refusal {
  refusal.path = [place].flat();
  return refusal;
}

function titleOf({ title }: Item): string {
  return excerpt(title, LIMITS.title);
}

function contentOf(item: Item, { origin }: NamedPlan, words: Catalogue): string {
  const parts = item.parts.flatMap(([part, text]) => (text?.trim() ? words.planParts[part] + text.trim() : []));
  const body = [...(titleOf(item).endsWith("…") ? [item.title] : []), ...parts].join("\n\n");
  const closing = [origin(words), ...(/\btests?\b|测试/i.test(body + item.title) ? [words.testsAhead] : [])].join(" ");
  const room = LIMITS.content - closing.length - words.planIsLonger.length - 3;
  const kept =
    body.length > room ? `${body.slice(0, room).replace(/[\uD800-\uDBFF]$/, "")}\n${words.planIsLonger}` : body;
  return `${kept}\n\n${closing}`.trim();
}

function indexed(items: readonly Item[]): Map<string, Item> {
  const byId = new Map<string, Item>();
  for (const item of items) {
    const refuse = (cause: string, nextStep: string): Refusal =>
      about(item, new Refusal("INVALID_ARGUMENT", cause, nextStep));
    if (byId.has(item.id)) throw refuse(`${quote(item.id)} appears twice.`, "Give each item its own id.");
    if (!item.leftOut && !item.title.trim()) throw refuse(`${quote(item.id)} has no title.`, "Give it one.");
    if (item.id.length > LIMITS.name) throw refuse(`${quote(item.id)} is too long for an id.`, "Shorten it.");
    byId.set(item.id, item);
  }
  return byId;
}

/** Why each item is skipped. That includes one that waits for a skipped item, since it could never start. */
function reasonsToSkip(items: ReadonlyMap<string, Item>, isOnBoard: (id: string) => boolean): Map<string, string> {
  const reasons = new Map<string, string>();
  const dependents = new Map<string, string[]>();
  for (const { id, leftOut, needs } of items.values()) {
    const missing = needs.find((other) => !items.has(other) && !isOnBoard(other));
    const reason =
      leftOut ?? (isOnBoard(id) ? "already imported" : missing && `waits for ${missing}, which is not in the plan`);
    if (reason) reasons.set(id, reason);
    else for (const other of needs) append(dependents, other, id);
  }
  for (const id of reasons.keys()) {
    if (items.get(id)?.isClosed || isOnBoard(id)) continue;
    for (const other of dependents.get(id) ?? []) if (!reasons.has(other)) reasons.set(other, `waits for ${id}`);
  }
  return reasons;
}

/** Where the board and the plan have drifted apart. The board is left as it is, since the team may have moved on. */
function driftOf(known: readonly (readonly [Item, Task])[]): string[] {
  const renamed = known.filter(([item, task]) => !item.isClosed && titleOf(item) !== task.title);
  const [first] = renamed;
  if (first && renamed.length > 1 && renamed.length > known.length / 2) {
    const cause = `The team has another plan's tasks under these ids: its ${first[1].id} is ${quote(first[1].title)}.`;
    throw about(
      first[0],
      new Refusal("TASK_ID_TAKEN", cause, "End that job with `crewline finish`, or name another --team."),
    );
  }
  const closed = known.filter(([item, task]) => item.isClosed && isOpen(task));
  const idsOf = (some: typeof known): string => listOf(some.map(([{ id }]) => id));
  return [
    ...(first ? [`Worded otherwise on the board, and left so: ${idsOf(renamed)}.`] : []),
    ...(closed.length > 0
      ? [`Closed in the plan, but open on the board: ${idsOf(closed)}. See crewline task update --cancel.`]
      : []),
  ];
}

/** Adds those of a plan's items that are still to be done and not yet on the board, all or none. */
export function importPlan(draft: Draft, me: Member, plan: NamedPlan): Imported {
  const items = indexed(plan.items);
  const ids = unique([...items.keys(), ...plan.items.flatMap(({ needs }) => needs)]);
  recallTasks(draft, ids);
  const onBoard = new Map(ids.map((id) => [id, findTask(draft, id)]));
  const known = plan.items.flatMap((item) => [onBoard.get(item.id) ?? []].flat().map((task) => [item, task] as const));
  const drift = driftOf(known);
  const reasons = reasonsToSkip(items, (id) => onBoard.get(id) !== undefined);
  const counts = (id: string): boolean => {
    const task = onBoard.get(id);
    return task ? isOpen(task) || task.status === "completed" : !reasons.has(id);
  };
  const due = plan.items.filter(({ id }) => !reasons.has(id));
  const specs = due.map(
    (item): TaskSpec => ({
      task_id: item.id,
      title: titleOf(item),
      content: contentOf(item, plan, draft.words),
      depends_on: unique(item.needs).filter(counts),
      write_scopes: item.files,
      priority: item.priority,
      estimate: item.estimate,
    }),
  );
  try {
    const tasks = createTasks(draft, me, specs);
    const skipped = [...reasons].map(([id, reason]) => ({ id, reason }));
    return { format: plan.format, tasks, skipped, notes: [...(tasks.length > 0 ? plan.notes : []), ...drift] };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const item = due[Number(error.path?.[1])];
    error.path = undefined;
    throw item ? about(item, error) : error;
  }
}

/** What was left out and why, and how the plan was read. */
export function importLines({ skipped, notes }: Pick<Imported, "skipped" | "notes">): string[] {
  const byReason = new Map<string, string[]>();
  for (const { id, reason } of skipped) {
    const kind = /^waits for \S+$/.test(reason) ? "waits for one that is skipped" : reason;
    append(byReason, kind, id);
  }
  return [...[...byReason].map(([reason, ids]) => `Skipped ${ids.length} (${reason}): ${listOf(ids, 8)}`), ...notes];
}

export function importText(imported: Imported): string {
  const ids = imported.tasks.map(({ id }) => id);
  const created = ids.length > 0 ? `Created ${listOf(ids, 100)} from the ${imported.format}.` : "Nothing to add.";
  return [created, ...importLines(imported)].join("\n");
}
