import { isBeads, readBeads } from "../plans/beads.ts";
import { readChecklist } from "../plans/checklist.ts";
import type { NamedPlan } from "../plans/import.ts";
import { hasChecklist, readEntries, sectionsOf } from "../plans/markdown.ts";
import type { Plan } from "../plans/plan.ts";
import { isSpecKit, readSpecKit } from "../plans/spec-kit.ts";
import { isTaskMaster, readTaskMaster } from "../plans/task-master.ts";
import { Refusal } from "../team/refusal.ts";
import { withDocument } from "./document.ts";
import { nameOf, readText } from "./input.ts";

interface Uses<T> {
  plan(plan: NamedPlan): Promise<T>;
  /** For a file in Crewline's own format. */
  data(data: unknown): Promise<T>;
}

function readMarkdown(source: string): Plan {
  const entries = readEntries(source);
  const plan = isSpecKit(entries) ? readSpecKit(entries) : readChecklist(entries);
  const [top] = entries.flatMap((entry) => sectionsOf(entry).filter(({ depth }) => depth === 1));
  if (plan.items.length > 0) return { ...plan, title: top?.heading.replace(/^(tasks|plan|todo)(:\s*|$)/i, "") };
  const nextStep = 'Write each task as "- [ ] What to do", outside any code fence.';
  throw new Refusal("INVALID_ARGUMENT", "The file has no checklist.", nextStep).within([1]);
}

/** The reader for a format that is neither YAML nor one JSON value. A task's text in YAML can hold a checklist too. */
function readerFor(path: string, source: string): ((source: string) => Plan) | undefined {
  if (/\.(md|markdown)$/i.test(path)) return readMarkdown;
  if (/\.jsonl$/i.test(path) || isBeads(source)) return readBeads;
  const isData = /\.(ya?ml|json)$/i.test(path) || /^(tasks|members|settings|- (title|task_id)):/m.test(source);
  return !isData && hasChecklist(source) ? readMarkdown : undefined;
}

/** Reads a file of tasks in any format. If its use is refused over an item, the refusal gains the line. */
export async function withPlanFile<T>(path: string, tag: unknown, uses: Uses<T>, listKey?: string): Promise<T> {
  const source = (await readText(path)).replace(/\r\n?/g, "\n");
  const use = (plan: Plan): Promise<T> => uses.plan({ ...plan, origin: (words) => words.fromPlan(nameOf(path)) });
  const read = readerFor(path, source);
  if (!read) {
    const wanted = typeof tag === "string" ? tag : undefined;
    const useData = (data: unknown): Promise<T> =>
      isTaskMaster(data) ? use(readTaskMaster(data, wanted)) : uses.data(data);
    return withDocument(path, source, useData, listKey);
  }
  try {
    return await use(read(source));
  } catch (error) {
    const line = error instanceof Refusal ? error.path?.[0] : undefined;
    throw error instanceof Refusal && typeof line === "number" ? error.at(`${nameOf(path)}, line ${line}`) : error;
  }
}
