import { listOf, unique } from "../team/text.ts";
import {
  type Entry,
  everyEntry,
  noTask,
  openBoxesInFinished,
  type Section,
  sectionsOf,
  stateOf,
  unclear,
} from "./markdown.ts";
import { namedFiles } from "./named-files.ts";
import { edgeMaker, Steps } from "./order.ts";
import { append, type Item, type Plan, priorityOfLevel } from "./plan.ts";

const ID = String.raw`T\d{3,}(?:[a-z]\b|\.\d+)?`;
const EMPHASIS = "[*_`]";
const DASH = "[–—-]";
const UP_TO = `(?:${DASH}|[~～〜]|to|through)`;
const LABEL = String.raw`(?:[\s:.]|${EMPHASIS}|${DASH})*\[(?:P|US ?\d+(?:[,/ ]+US ?\d+)*)\]${EMPHASIS}*`;
const TASK = new RegExp(
  String.raw`^(?<before>(?:${LABEL})*)(?:[[\s]|${EMPHASIS})*(?<id>${ID})(?:\]|${EMPHASIS})*(?<after>(?:${LABEL})*)(?:[\s:.]|${DASH})*[\s:](?<title>.*)`,
  "i",
);
/** As in "T001 to T005 are done". */
const STARTS_WITH_RANGE = new RegExp(String.raw`^\W*${ID}\s*${UP_TO}\s*${ID}`, "i");
const WAITS = String.raw`(?<!(?:not|no) )\b(?:depends? (?:on|upon)|dependenc(?:y|ies)|deps|after|requires?|blocked by|prerequisites?)[:\s]+`;
const WAITS_FOR_TASKS = new RegExp(String.raw`${WAITS}((?:${ID}(?:[\s,&+/]|and|${UP_TO})*)+)`, "gi");
const ID_OR_RANGE = new RegExp(String.raw`(${ID})(?:\s*${UP_TO}\s*(${ID}))?`, "gi");
const STORY = String.raw`(?:US|User Story) ?(\d+)`;
const WAITS_FOR_STORY = new RegExp(String.raw`${WAITS}((?:${STORY}(?:[\s,&+/]|and)*)+)`, "gi");

interface Step extends Item {
  entry: Entry;
  isParallel: boolean;
  story?: string;
}

function idOf(typed: string): string {
  return `T${typed.slice(1).toLowerCase()}`;
}

function typedId({ text }: Entry): string | undefined {
  const id = TASK.exec(text)?.groups?.id;
  return id && idOf(id);
}

function isTask({ mark, text }: Entry): boolean {
  return mark !== undefined && TASK.test(text);
}

export function isSpecKit(entries: readonly Entry[]): boolean {
  return everyEntry(entries).some(isTask);
}

/** The lists that follow words such as "depends on". */
function awaitedIn(text: string, pattern: RegExp): string[] {
  return [...text.replace(new RegExp(EMPHASIS, "g"), "").matchAll(pattern)].map(([, list = ""]) => list);
}

/** The tasks named in "depends on T012, T014-T016". */
function prerequisitesIn(text: string, ids: readonly string[]): string[] {
  return awaitedIn(text, WAITS_FOR_TASKS).flatMap((list) =>
    [...list.matchAll(ID_OR_RANGE)].flatMap(([, from = "", to]) => {
      const between = to ? ids.slice(ids.indexOf(idOf(from)) + 1, Math.max(ids.indexOf(idOf(to)), 0)) : [];
      return [idOf(from), ...between, ...(to ? [idOf(to)] : [])];
    }),
  );
}

/** The heading that says "Phase", or else the outermost below the title. */
function phaseOf(entry: Entry): Section {
  const sections = sectionsOf(entry);
  const named = sections.find(({ heading, depth }) => depth > 1 && /\bphase\b/i.test(heading));
  return named ?? sections.find(({ depth }) => depth > 1) ?? entry.section;
}

function stepOf(entry: Entry): Step {
  const { before = "", id = "", after = "", title = "" } = TASK.exec(entry.text)?.groups ?? {};
  const phase = phaseOf(entry);
  const level = /\bP(\d)\b/.exec(phase.heading)?.[1];
  const around = unique([phase, entry.section]).flatMap(({ heading, prose }) => [heading, ...prose]);
  return {
    id: idOf(id),
    title: title.trim(),
    place: entry.line,
    ...stateOf(entry),
    parts: [
      ["text", entry.rest],
      ["section", around.join("\n")],
    ],
    needs: [],
    files: namedFiles(title, entry.rest),
    priority: priorityOfLevel(level ? Number(level) : undefined),
    entry,
    isParallel: /\[P\]/i.test(before + after),
    story: new RegExp(String.raw`\b${STORY}`, "i").exec(`${phase.heading} ${before}${after}`)?.[1],
  };
}

/** The boxes of a closing summary, which start with a task's id but stand for several. */
function summariesIn(boxes: readonly Entry[]): Set<Entry> {
  const isRange = ({ text }: Entry): boolean => STARTS_WITH_RANGE.test(text);
  const ids = new Set(boxes.filter((entry) => !isRange(entry)).map(typedId));
  return new Set(boxes.filter((entry) => isRange(entry) && ids.has(typedId(entry))));
}

/**
 * Models miscount, and give a new task an id that is taken. Such a task becomes T024-2. A repeat with the same text, or
 * in a section with nothing new, may be the same task again: it keeps the id, and the import refuses that.
 * Returns the tasks that share each such id.
 */
function renumber(steps: readonly Step[]): Map<string, Step[]> {
  const byId = new Map<string, Step[]>();
  for (const step of steps) append(byId, step.id, step);
  const withNewIds = new Set([...byId.values()].map(([first]) => first && phaseOf(first.entry)));
  const shared = new Map([...byId].filter(([, same]) => same.length > 1));
  for (const [id, same] of shared) {
    const isOver = same.every(({ isClosed }) => isClosed);
    const isDistinct = new Set(same.map(({ title }) => title.toLowerCase())).size === same.length;
    if (!isOver && !(isDistinct && same.every(({ entry }) => withNewIds.has(phaseOf(entry))))) continue;
    for (const [index, step] of same.entries()) if (index > 0) step.id = `${id}-${index + 1}`;
  }
  return shared;
}

function refuseUnclearNeeds(steps: readonly Step[], shared: ReadonlyMap<string, Step[]>): void {
  for (const { id, needs, isClosed, entry } of steps) {
    const meant = needs.find((other) => shared.get(other)?.some((each) => !each.isClosed));
    if (!meant || isClosed) continue;
    const lines = listOf((shared.get(meant) ?? []).map((each) => String(each.entry.line)));
    throw unclear(entry.line, `${id} waits for ${meant}, but lines ${lines} share that id.`, "Give each its own.");
  }
}

/** What the closing section says: "T014 depends on T012", "User Story 2: Can start after User Story 1". */
function readRemarks(remarks: readonly Entry[], steps: readonly Step[]): Map<string, string[]> {
  const byId = new Map(steps.map((step) => [step.id, step]));
  const ids = [...byId.keys()];
  for (const step of steps) step.needs = prerequisitesIn(`${step.title} ${step.entry.rest}`, ids);
  const stories = new Map<string, string[]>();
  for (const remark of remarks) {
    const { text, line, section } = remark;
    const id = typedId(remark);
    const step = id && byId.get(id);
    if (step) step.needs.push(...prerequisitesIn(text.split(/[;.] /)[0] ?? "", ids));
    else if (id && steps.some(({ entry }) => entry.section === section))
      throw unclear(line, `${id} has no box.`, "Put [ ] or [x] before it.");
    const story = new RegExp(`^[*_]*${STORY}`, "i").exec(text)?.[1];
    const earlier = awaitedIn(text, WAITS_FOR_STORY).flatMap((list) => list.match(/\d+/g) ?? []);
    if (story) stories.set(story, [...(stories.get(story) ?? []), ...earlier.filter((each) => each !== story)]);
  }
  return stories;
}

/**
 * Adds the prerequisites that the order stands for. Phases run in turn, except that user stories run side by side.
 * The tasks of a phase run in turn, except that neighbours marked [P] run side by side.
 */
function addOrder(steps: readonly Step[], storyNeeds: ReadonlyMap<string, string[]>): string[] {
  const wait = edgeMaker();
  const notes: string[] = [];
  const stories = new Map<string, Steps>();
  const isStory = new Map<Section, boolean>();
  for (const { entry, story } of steps) isStory.set(phaseOf(entry), (isStory.get(phaseOf(entry)) ?? true) && !!story);
  const unplaced = new Set(steps.filter(({ isClosed }) => !isClosed).map(({ id }) => id));
  const postponed = new Set<Step>();
  let trunk = new Steps();
  let branches: Steps[] = [];
  let line = trunk;

  for (const [index, step] of steps.entries()) {
    const [previous, phase, story = ""] = [steps[index - 1], phaseOf(step.entry), step.story];
    if (!previous || phaseOf(previous.entry) !== phase) {
      if (isStory.get(phase)) {
        const wanted = storyNeeds.get(story) ?? [];
        const later = wanted.filter((each) => !stories.has(each));
        if (later.length > 0)
          notes.push(`User Story ${story} does not wait for ${later.join(", ")}: move its phase down.`);
        line = new Steps(
          unique([trunk, ...[story, ...wanted].flatMap((each) => stories.get(each) ?? [])].flatMap(({ end }) => end)),
        );
        stories.set(story, line);
        branches.push(line);
      } else {
        trunk = new Steps(unique((branches.length > 0 ? branches : [trunk]).flatMap(({ end }) => end)));
        [line, branches] = [trunk, []];
      }
    } else if (!step.isParallel || !previous.isParallel || previous.entry.section !== step.entry.section) line.next();
    if (step.isClosed) continue;
    const stated = step.needs;
    // A task that names a later one takes its place in the order beside that one, or the two would wait for each other.
    if (stated.some((id) => unplaced.has(id))) postponed.add(step);
    wait(step, line.before);
    const due = postponed.has(step) ? [] : [step];
    for (const placed of due) {
      line.add(placed.id);
      unplaced.delete(placed.id);
      for (const each of postponed)
        if (!each.needs.some((id) => unplaced.has(id)) && postponed.delete(each)) due.push(each);
    }
  }
  return notes;
}

/** Spec Kit's tasks.md. */
export function readSpecKit(top: readonly Entry[]): Plan {
  const entries = everyEntry(top);
  const boxes = entries.filter(isTask);
  const summaries = summariesIn(boxes);
  const steps = boxes.filter((entry) => !summaries.has(entry)).map(stepOf);
  const shared = renumber(steps);
  const taken = new Set(steps.flatMap(({ entry }) => everyEntry([entry])));
  const others = entries.filter((entry) => !taken.has(entry));
  const storyNeeds = readRemarks(
    others.filter(({ mark }) => mark === undefined),
    steps,
  );
  refuseUnclearNeeds(steps, shared);
  const renamed = [...shared.values()].flatMap((same) => same.slice(1)).filter(({ isClosed }) => !isClosed);
  const asRead = renamed.map(({ id, entry }) => `line ${entry.line} as ${id}`);
  const notes = [
    ...addOrder(steps, storyNeeds),
    ...(asRead.length > 0 ? [`Some tasks share an id. Read ${listOf(asRead)}.`] : []),
    ...openBoxesInFinished(
      steps.map(({ entry }) => entry),
      isTask,
    ),
  ];
  const noTasks = others
    .filter(({ mark }) => mark !== undefined)
    .map((entry) => noTask(entry, summaries.has(entry) ? "a summary of other tasks" : "a box with no task id"));
  return { format: "Spec Kit plan", items: [...steps, ...noTasks], notes };
}
