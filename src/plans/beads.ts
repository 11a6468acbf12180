import * as z from "zod";
import { isRecord, parse } from "../team/parse.ts";
import { concerning, messageOf, Refusal } from "../team/refusal.ts";
import { listOf, quote, unique } from "../team/text.ts";
import { namedFiles } from "./named-files.ts";
import { append, FINISHED, GIVEN_UP, type Item, type Plan, priorityOfLevel } from "./plan.ts";

const text = z.string().optional();
const word = z.string().trim().toLowerCase();
const issueSchema = z.object({
  id: z.string().trim(),
  title: z.string(),
  description: text,
  design: text,
  acceptance_criteria: text,
  notes: text,
  status: word.default("open"),
  issue_type: word.default("task"),
  priority: z.int().min(0).max(100).optional(),
  estimated_minutes: z.number().min(0).max(100_000).optional(),
  is_template: z.boolean().optional(),
  dependencies: z.array(z.object({ depends_on_id: z.string().trim(), type: word.default("blocks") })).default([]),
});

type Issue = z.output<typeof issueSchema> & { line: number };

const EXPORT_AGAIN = "Make a fresh file with `bd export`.";
/** Beads also stores things that are not work, as issues of these types. */
const NOT_WORK = ["message", "gate", "agent", "role", "event", "merge-request", "decision"];

const KNOWN_LINKS =
  /^(blocks|parent(-child)?|waits-for|conditional-blocks|related|relates-to|discovered-from|replies-to|duplicates|supersedes)$/;

function objectOn(line: string): Record<string, unknown> {
  try {
    const data: unknown = JSON.parse(line);
    if (isRecord(data)) return data;
    throw new Error("It is not an object");
  } catch (error) {
    const cause = /^[<=>]{7}/.test(line) ? "This is a merge conflict's marker" : messageOf(error);
    throw new Refusal("INVALID_ARGUMENT", `${cause}.`, EXPORT_AGAIN);
  }
}

export function isBeads(source: string): boolean {
  const [first = ""] = source.trimStart().split("\n", 1);
  return /^\{.*\}\s*$/.test(first) && !/"tasks"\s*:/.test(first) && /"(_type|issue_type|id)"\s*:/.test(first);
}

function readIssues(source: string): Issue[] {
  return source.split("\n").flatMap((json, index) =>
    concerning([index + 1], () => {
      const data = json.trim() ? objectOn(json) : undefined;
      if (!data || (data._type ?? "issue") !== "issue") return [];
      return { ...parse(issueSchema, data, { noun: "field" }), line: index + 1 };
    }),
  );
}

function targets({ dependencies }: Issue, ...types: string[]): string[] {
  return dependencies.flatMap(({ type, depends_on_id }) => (types.includes(type) ? depends_on_id : []));
}

/** All that can be reached from `id`, though the links may run in a circle. */
function reach(id: string, next: (id: string) => readonly string[]): Set<string> {
  const found = new Set([id]);
  for (const each of found) for (const other of next(each)) found.add(other);
  return found;
}

/** An export of Beads. An epic is no task: it stands for its children, and passes its own blockers down to them. */
export function readBeads(source: string): Plan {
  const issues = readIssues(source);
  if (issues.length === 0) throw new Refusal("INVALID_ARGUMENT", "The file has no issues.", EXPORT_AGAIN).within([1]);
  const byId = new Map(issues.map((issue) => [issue.id, issue]));
  const parents = new Map(issues.map((issue) => [issue.id, targets(issue, "parent-child", "parent")]));
  const children = new Map<string, string[]>();
  for (const [id, above] of parents) {
    for (const parent of above) append(children, parent, id);
  }
  const isClosed = (id: string): boolean => ["closed", "tombstone"].includes(byId.get(id)?.status ?? "");
  const isGroup = (id: string): boolean => children.has(id) && /^(epic|molecule)$/.test(byId.get(id)?.issue_type ?? "");
  const below = (id: string): string[] => children.get(id) ?? [];
  const workIn = (id: string): string[] =>
    isClosed(id) ? [] : [...reach(id, (each) => (isGroup(each) ? below(each) : []))].filter((each) => !isGroup(each));

  function needsOf(family: readonly Issue[]): string[] {
    return family.flatMap((issue, index) => {
      const awaited = [...targets(issue, "blocks"), ...targets(issue, "waits-for").flatMap(below)];
      // A parent often lists its own children as blockers. They do not inherit that.
      const isOwn = (id: string): boolean => index > 0 && reach(id, (each) => parents.get(each) ?? []).has(issue.id);
      return awaited.filter((id) => !isOwn(id) && !family.some((each) => each.id === id)).flatMap(workIn);
    });
  }

  function stateOf(issue: Issue, family: readonly Issue[], needs: string[]): Pick<Item, "isClosed" | "leftOut"> {
    const { id, status, issue_type } = issue;
    if (isClosed(id)) return status === "closed" ? FINISHED : GIVEN_UP;
    if (isGroup(id)) return { leftOut: "an epic, which its children stand for" };
    if (issue.is_template || NOT_WORK.includes(issue_type)) return { leftOut: "not a piece of work" };
    if (family.some((each) => each.status === "deferred")) return { leftOut: "deferred" };
    if (targets(issue, "conditional-blocks").length > 0) return { leftOut: "meant only for when another fails" };
    const isToDo = /^(open|in[_-]progress)$/.test(status) || (status === "blocked" && needs.length > 0);
    return isToDo ? {} : { leftOut: status };
  }

  const items = issues.map((issue): Item => {
    const { id, title, description, design, acceptance_criteria, notes } = issue;
    const above = [...reach(id, (each) => parents.get(each) ?? [])].slice(1).filter((each) => !isClosed(each));
    const family = [issue, ...above.flatMap((each) => byId.get(each) ?? [])];
    const needs = needsOf(family);
    return {
      id,
      title,
      place: issue.line,
      ...stateOf(issue, family, needs),
      parts: [
        ["text", description],
        ["acceptance", acceptance_criteria],
        ["design", design],
        ["notes", notes],
        ["section", family[1] && [family[1].title, family[1].description].join("\n")],
      ],
      needs,
      files: namedFiles(title, description, design),
      priority: priorityOfLevel(issue.priority),
      estimate: issue.estimated_minutes || undefined,
    };
  });
  const unknown = unique(issues.flatMap(({ dependencies }) => dependencies.map(({ type }) => type))).filter(
    (type) => !KNOWN_LINKS.test(type),
  );
  const notes = unknown.length > 0 ? [`Not taken for prerequisites: links of type ${listOf(unknown.map(quote))}.`] : [];
  return { format: "Beads export", items, notes };
}
