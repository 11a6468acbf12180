import * as z from "zod";
import { isRecord, parse } from "../team/parse.ts";
import { concerning, Refusal } from "../team/refusal.ts";
import { listOf, quote } from "../team/text.ts";
import { namedFiles } from "./named-files.ts";
import { FINISHED, GIVEN_UP, type Item, type Plan } from "./plan.ts";

const text = z.string().optional();
/** Some programs write 2 as 2.0. */
const id = z
  .string()
  .trim()
  .overwrite((typed) => typed.replace(/\.0$/, ""));
const subtask = z.object({
  id,
  title: z.string(),
  description: text,
  details: text,
  testStrategy: text,
  status: z.string().trim().toLowerCase().default("pending"),
  dependencies: z.array(id).default([]),
});
const PRIORITIES = { critical: 2, high: 1, medium: undefined, low: -1 };
const task = subtask.extend({
  priority: z.enum(["critical", "high", "medium", "low"]).default("medium"),
  subtasks: z.array(subtask).default([]),
});
const tagSchema = z.object({ tasks: z.array(task) });

type Subtask = z.output<typeof subtask>;

function hasTasks(value: unknown): value is { tasks: unknown[] } {
  return isRecord(value) && Array.isArray(value.tasks);
}

/** Early versions had no tags. Crewline's own tasks have neither an `id` nor a `status`. */
export function isTaskMaster(data: unknown): data is Record<string, unknown> {
  const lists = isRecord(data) ? [data, ...Object.values(data)].filter(hasTasks) : [];
  return lists.some(
    ({ tasks: [first] }) => isRecord(first) && "id" in first && ("status" in first || "dependencies" in first),
  );
}

function stateOf({ status }: Subtask): Pick<Item, "isClosed" | "leftOut"> {
  if (/^(done|completed?)$/.test(status)) return FINISHED;
  if (/^cancell?ed$/.test(status)) return GIVEN_UP;
  return /^(pending|todo|in[ _-]progress)$/.test(status) ? {} : { leftOut: status === "review" ? "in review" : status };
}

function stepText(step: Subtask): string {
  const { leftOut } = stateOf(step);
  if (leftOut) return `- (${leftOut}) ${step.title}`;
  return [`- ${step.title}`, step.description, step.details, step.testStrategy].filter(Boolean).join("\n  ");
}

/** Subtasks are the steps of their task. What one of them needs from another task, its own task waits for. */
function itemsIn(tag: unknown, path: PropertyKey[]): Item[] {
  const { tasks } = concerning(path, () => parse(tagSchema, tag, { noun: "field" }));
  const closed = new Set(
    tasks.flatMap(({ id, subtasks }) => subtasks.flatMap((step) => (stateOf(step).isClosed ? `${id}.${step.id}` : []))),
  );
  return tasks.map((each, index) => {
    const { id, title, description, details, subtasks } = each;
    const open = subtasks.filter((step) => !stateOf(step).leftOut);
    const ofSteps = open.flatMap(({ dependencies }) => dependencies.filter((other) => other.includes(".")));
    const needs = [...each.dependencies, ...ofSteps].filter((other) => !closed.has(other));
    return {
      id,
      title,
      place: [...path, "tasks", index],
      ...stateOf(each),
      parts: [
        ["text", description],
        ["acceptance", each.testStrategy],
        ["design", details],
        ["steps", subtasks.map(stepText).join("\n")],
      ],
      needs: needs.map((other) => other.replace(/\..*/, "")).filter((other) => other !== id),
      files: namedFiles(...[each, ...open].flatMap((part) => [part.title, part.description, part.details])),
      priority: PRIORITIES[each.priority],
    };
  });
}

/** Task Master's tasks.json. Each tag is a plan of its own, so one must be named if several have work left. */
export function readTaskMaster(data: Record<string, unknown>, wanted?: string): Plan {
  const format = "Task Master plan";
  if (hasTasks(data)) return { format, items: itemsIn(data, []), notes: [] };
  const tags = Object.keys(data).filter((tag) => hasTasks(data[tag]));
  if (wanted !== undefined && !tags.includes(wanted))
    throw new Refusal("INVALID_ARGUMENT", `The plan has no tag ${quote(wanted)}.`, `Use one of: ${listOf(tags)}.`);
  const plans = (wanted === undefined ? tags : [wanted]).map((tag) => ({ tag, items: itemsIn(data[tag], [tag]) }));
  const open = plans.filter(({ items }) => items.some(({ leftOut }) => !leftOut));
  if (open.length > 1) {
    const cause = `The plan has work left under several tags: ${listOf(open.map(({ tag }) => tag))}.`;
    throw new Refusal("INVALID_ARGUMENT", cause, "Choose one with --tag.");
  }
  const { tag, items = [] } = open[0] ?? plans[0] ?? {};
  return { format, items, notes: tags.length > 1 ? [`Only the tag ${tag} was read.`] : [] };
}
