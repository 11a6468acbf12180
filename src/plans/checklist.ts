import { createHash } from "node:crypto";
import { type Entry, noTask, openBoxesInFinished, type Section, sectionsOf, stateOf } from "./markdown.ts";
import { namedFiles } from "./named-files.ts";
import { edgeMaker, Steps } from "./order.ts";
import { append, type Item, type Plan } from "./plan.ts";

const ID_LENGTH = 32;
const STAGE = /^\W*(?:(?:phase|step|stage|milestone|week|day|sprint|part) \d|\d+[.):]\d* )/i;
const CRITERIA =
  /^\P{L}*(?:(?:acceptance|success|exit|completion) (?:criteria|metrics)|definition of done|done when)\P{L}*$/iu;
const NOT_PLANNED = /^\P{L}*(?:out of scope|not planned|won['’]t (?:do|fix)|non-goals)\b/iu;

/** Made from the text, so that an item keeps its id when others are added around it. */
function idOf(text: string): string {
  const words =
    text
      .toLowerCase()
      .normalize()
      .match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu) ?? [];
  const whole = words.join("-");
  if (whole && whole.length <= ID_LENGTH) return whole;
  const start = [...whole]
    .slice(0, ID_LENGTH - 5)
    .join("")
    .replace(/-[^-]*$/, "");
  return `${start || "item"}-${createHash("sha256")
    .update(whole || text)
    .digest("hex")
    .slice(0, 4)}`;
}

/** The boxes that are inside no other. Those inside one are its steps. */
function outerBoxes(entries: readonly Entry[]): Entry[] {
  return entries.flatMap((entry) => (entry.mark === undefined ? outerBoxes(entry.children) : [entry]));
}

/** The section whose tasks a box is a criterion for, if it is one. */
function judged(entry: Entry): Section | undefined {
  if (CRITERIA.test(entry.list.label)) return entry.section;
  return sectionsOf(entry).find(({ heading }) => CRITERIA.test(heading))?.parent;
}

/** The sections that an entry is in, with the whole file as the first. */
function around(entry: Entry): Section[] {
  const sections = sectionsOf(entry);
  return [sections[0]?.parent ?? entry.section, ...sections];
}

/** A plain Markdown checklist. Numbered items run in turn, as do numbered sections; all else may run side by side. */
export function readChecklist(entries: readonly Entry[]): Plan {
  const all = outerBoxes(entries).filter(({ text }) => text);
  const isPlanned = (entry: Entry): boolean => !sectionsOf(entry).some(({ heading }) => NOT_PLANNED.test(heading));
  const boxes = all.filter(isPlanned);
  const noTasks = all.filter((entry) => !isPlanned(entry)).map((entry) => noTask(entry, "not planned"));
  const withTasks = new Set(boxes.filter((entry) => !judged(entry)).flatMap(around));
  const criteria = new Map<Section, string[]>();
  const tasks: Entry[] = [];
  for (const entry of boxes) {
    const section = judged(entry);
    if (section && withTasks.has(section)) {
      append(criteria, section, `- ${entry.text}`);
      noTasks.push(noTask(entry, "a criterion, which its section's tasks are given"));
    } else tasks.push(entry);
  }

  const wait = edgeMaker();
  const seen = new Map<string, number>();
  const stages = new Steps();
  let numbered = new Steps();
  const stageOf = (entry?: Entry): Section | undefined =>
    entry && sectionsOf(entry).findLast(({ heading }) => STAGE.test(heading));
  const items = tasks.map((entry, index): Item => {
    const { text, rest, line, list } = entry;
    const [name, previous, sections] = [idOf(text), tasks[index - 1], sectionsOf(entry)];
    const times = (seen.get(name) ?? 0) + 1;
    seen.set(name, times);
    const item: Item = {
      id: times === 1 ? name : `${name}.${times}`,
      // It becomes a commit's subject, where bold is only stars.
      title: text.replace(/(?<![\w/`])\*\*(?=[^\s/*])([^*]+)\*\*/g, "$1"),
      place: line,
      ...stateOf(entry),
      parts: [
        ["text", rest],
        ["section", [...sections.map(({ heading }) => heading), list.label].filter(Boolean).join("\n")],
        [
          "acceptance",
          around(entry)
            .flatMap((section) => criteria.get(section) ?? [])
            .join("\n"),
        ],
      ],
      needs: [],
      files: namedFiles(text, rest),
    };
    if (stageOf(entry) !== stageOf(previous)) stages.next();
    if (list.isNumbered && previous?.list === list) numbered.next();
    else numbered = new Steps(stages.before);
    if (item.isClosed) return item;
    wait(item, numbered.before);
    for (const steps of [stages, numbered]) steps.add(item.id);
    return item;
  });
  const hasBullets = tasks.filter(({ list }) => !list.isNumbered).length > 1;
  const notes = hasBullets ? ["Items with bullets may run side by side. Number them to keep their order."] : [];
  return { format: "checklist", items: [...items, ...noTasks], notes: [...notes, ...openBoxesInFinished(tasks)] };
}
