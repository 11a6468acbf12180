import type { Task } from "../../../team/tasks/task.ts";
import { splitList, unique } from "../../../team/text.ts";

export const FIELDS = ["title", "content", "assignee", "depends_on", "write_scopes"] as const;
export type FieldName = (typeof FIELDS)[number];
/** A task's fields as the form's controls hold them. */
export type Texts = Record<FieldName, string>;

export function textsOf(read: (field: FieldName) => string): Texts {
  return Object.fromEntries(FIELDS.map((field) => [field, read(field)])) as Texts;
}

/** Line ends are as a control gives them back, so that a field left alone does not count as changed. */
export function textsOfTask(task: Task | undefined): Texts {
  return textsOf((field) =>
    [task?.[field] ?? []]
      .flat()
      .join(", ")
      .replace(/\r\n?|\n/g, field === "content" ? "\n" : " "),
  );
}

export function isList(field: FieldName): boolean {
  return field === "depends_on" || field === "write_scopes";
}

/** Their list, with what I added and without what I removed. */
function mergeLists(base: string, mine: string, theirs: string): string {
  const [before, after] = [splitList(base), splitList(mine)];
  const kept = splitList(theirs).filter((item) => after.includes(item) || !before.includes(item));
  return unique([...kept, ...after.filter((item) => !before.includes(item))]).join(", ");
}

export interface Merged {
  /** What to save. */
  edits: Partial<Texts>;
  /** Fields that both sides changed, and that only the person can settle. */
  clashes: FieldName[];
}

/** Puts my changes to `base` together with theirs. `chosen` gives `mine`, `theirs` or `both` for a clash, if settled. */
export function merge(base: Texts, mine: Texts, theirs: Texts, chosen: (field: FieldName) => string): Merged {
  const merged: Merged = { edits: {}, clashes: [] };
  for (const field of FIELDS) {
    const [before, my, their] = [base[field], mine[field], theirs[field]];
    if (my === before || my === their) continue;
    if (isList(field)) merged.edits[field] = their === before ? my : mergeLists(before, my, their);
    else if (their === before || chosen(field) === "mine") merged.edits[field] = my;
    else if (chosen(field) === "both")
      merged.edits[field] = `${their}\n\n${my.startsWith(before) ? my.slice(before.length).trim() : my}`;
    else if (chosen(field) !== "theirs") merged.clashes.push(field);
  }
  return merged;
}
