import { createHash } from "node:crypto";
import { type Entry, type Section, sectionsOf, stateOf } from "./markdown.ts";
import { namedFiles } from "./named-files.ts";
import { edgeMaker, Steps } from "./order.ts";
import type { Item, Plan } from "./plan.ts";

const ID_LENGTH = 32;
const STAGE = /^\W*(?:(?:phase|step|stage|milestone|week|day|sprint|part) \d|\d+[.):]\d* )/i;
const CRITERIA = /^\W*(?:(?:acceptance|success|exit) criteria|definition of done|done when)\W*$/i;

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
function judged({ section, list }: Entry): Section | undefined {
  if (CRITERIA.test(list.label)) return section;
  return CRITERIA.test(section.heading) ? section.parent : undefined;
}

/** A plain Markdown checklist. Numbered items run in turn, as do numbered sections; all else may run side by side. */
export function readChecklist(entries: readonly Entry[]): Plan {
  const boxes = outerBoxes(entries).filter(({ text }) => text);
  const around = (entry: Entry): Section[] => [...sectionsOf(entry), entry.section];
  const withTasks = new Set(boxes.filter((entry) => !judged(entry)).flatMap(around));
  const criteria = new Map<Section, string[]>();
  const tasks = boxes.filter((entry) => {
    const section = judged(entry);
    if (!section || !withTasks.has(section)) return true;
    criteria.set(section, [...(criteria.get(section) ?? []), `- ${entry.text}`]);
    return false;
  });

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
      title: text,
      place: line,
      ...stateOf(entry),
      parts: [
        ["text", rest],
        ["section", [...sections.map(({ heading }) => heading), list.label].filter(Boolean).join("\n")],
        ["acceptance", sections.flatMap((section) => criteria.get(section) ?? []).join("\n")],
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
  return { format: "checklist", items, notes };
}
