import { unique } from "../team/text.ts";
import { type Entry, type Section, sectionsOf, stateOf, unclear } from "./markdown.ts";
import { namedFiles } from "./named-files.ts";
import { edgeMaker, Steps } from "./order.ts";
import { type Item, type Plan, priorityOfLevel } from "./plan.ts";

const ID = String.raw`T\d{3,}(?:[a-z]\b|\.\d+)?`;
const LABEL = String.raw`[*_\x60\s:.–—-]*\[(?:P|US ?\d+(?:[,/ ]+US ?\d+)*)\][*_\x60]*`;
const TASK = new RegExp(
  String.raw`^(?<before>(?:${LABEL})*)[*_\x60[\s]*(?<id>${ID})[*_\x60\]]*(?<after>(?:${LABEL})*)[\s:.–—-]*?[\s:](?<title>.*)`,
  "i",
);
const WAITS = String.raw`(?:depends? (?:on|upon)|dependenc(?:y|ies)|deps|after|requires?|blocked by|prerequisites?)[*_:\s]+`;
const WAITS_FOR_TASKS = new RegExp(
  String.raw`(?<!(?:not|no) )\b${WAITS}((?:${ID}(?:[\s,&+/–-]|and|to|through)*)+)`,
  "gi",
);
const STORY = String.raw`(?:US|User Story) ?(\d+)`;
const WAITS_FOR_STORY = new RegExp(String.raw`(?<!(?:not|no) )\b${WAITS}((?:${STORY}(?:[\s,&+/]|and)*)+)`, "gi");

interface Step extends Item {
  entry: Entry;
  isParallel: boolean;
  story?: string;
}

function idOf(typed: string): string {
  return `T${typed.slice(1).toLowerCase()}`;
}

function everyEntry(entries: readonly Entry[]): Entry[] {
  return entries.flatMap((entry) => [entry, ...everyEntry(entry.children)]);
}

function isTask({ mark, text }: Entry): boolean {
  return mark !== undefined && TASK.test(text);
}

export function isSpecKit(entries: readonly Entry[]): boolean {
  return everyEntry(entries).some(isTask);
}

/** The tasks named in "depends on T012, T014-T016". */
function prerequisitesIn(text: string, ids: readonly string[]): string[] {
  return [...text.matchAll(WAITS_FOR_TASKS)].flatMap(([, list = ""]) =>
    [...list.matchAll(new RegExp(String.raw`(${ID})(?:\s*(?:[–-]|to|through)\s*(${ID}))?`, "gi"))].flatMap(
      ([, from = "", to]) => {
        const between = to ? ids.slice(ids.indexOf(idOf(from)) + 1, Math.max(ids.indexOf(idOf(to)), 0)) : [];
        return [idOf(from), ...between, ...(to ? [idOf(to)] : [])];
      },
    ),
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

/** What the closing section says: "T014 depends on T012", "User Story 2: Can start after User Story 1". */
function readRemarks(remarks: readonly Entry[], steps: readonly Step[]): Map<string, string[]> {
  const byId = new Map(steps.map((step) => [step.id, step]));
  const ids = [...byId.keys()];
  for (const step of steps) step.needs = prerequisitesIn(`${step.title} ${step.entry.rest}`, ids);
  const stories = new Map<string, string[]>();
  for (const { text, line, section } of remarks) {
    const id = TASK.exec(text)?.groups?.id;
    const step = id && byId.get(idOf(id));
    if (step) step.needs.push(...prerequisitesIn(text.split(/[;.] /)[0] ?? "", ids));
    else if (id && steps.some(({ entry }) => entry.section === section))
      throw unclear(line, `${id} has no box.`, "Put [ ] or [x] before it.");
    const story = new RegExp(`^[*_]*${STORY}`, "i").exec(text)?.[1];
    const earlier = [...text.matchAll(WAITS_FOR_STORY)].flatMap(([, list = ""]) => list.match(/\d+/g) ?? []);
    if (story) stories.set(story, [...(stories.get(story) ?? []), ...earlier.filter((each) => each !== story)]);
  }
  return stories;
}

/**
 * Adds the prerequisites that the order stands for. Phases run in turn, but for the user stories', which run side by
 * side. So do the tasks of a phase, but for neighbours that are marked [P].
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
  const steps = entries.filter(isTask).map(stepOf);
  const within = new Set(steps.flatMap(({ entry }) => everyEntry(entry.children)));
  const others = entries.filter((entry) => !isTask(entry) && !within.has(entry));
  const remarks = others.filter(({ mark }) => mark === undefined);
  const notes = addOrder(steps, readRemarks(remarks, steps));
  const unnumbered = others
    .filter(({ mark }) => mark !== undefined)
    .map(({ line, text }): Item => {
      const leftOut = "a box with no task id";
      return { id: `line ${line}`, title: text, place: line, leftOut, parts: [], needs: [], files: [] };
    });
  return { format: "Spec Kit plan", items: [...steps, ...unnumbered], notes };
}
