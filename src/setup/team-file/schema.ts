import * as z from "zod";
import type { NamedPlan } from "../../plans/import.ts";
import { invalidAt } from "../../team/configure.ts";
import type { Job } from "../../team/job/lookup.ts";
import { LIMITS } from "../../team/limits.ts";
import { isRecord, parse, text } from "../../team/parse.ts";
import { Refusal } from "../../team/refusal.ts";
import { settingsSchema } from "../../team/settings-schema.ts";
import { taskSpec } from "../../tools/create-task.ts";
import { effortName, modelName } from "../../tools/spawn-teammate.ts";

const MAX_MEMBERS = 1_000;

const member = z.strictObject({
  name: text(LIMITS.name).describe("Lower-case letters, digits and hyphens"),
  cli: text(LIMITS.name).describe("claude, codex, gemini, another preset, or a kind under clis"),
  description: text(LIMITS.description).optional().describe("What it is for, shown in the roster"),
  role: text(LIMITS.name).optional().describe("An agent that .claude/agents or .codex/agents defines"),
  prompt: z.string().trim().optional().describe("Its first message. Without one it waits for a task or mail"),
  model: modelName.optional(),
  effort: effortName.optional(),
  isolation: z.enum(["worktree"]).optional().describe("Give it its own branch and directory"),
  plan_first: z.boolean().optional().describe("It must have a plan approved before each task"),
});

const task = taskSpec.omit({ depended_by: true }).extend({
  task_id: text(LIMITS.name).describe("By this id, a second run of `crewline up` knows that the task exists"),
});

const teamFileSchema = z.strictObject({
  $schema: z.string().optional(),
  settings: settingsSchema.omit({ clis: true, model_pool: true }).optional(),
  clis: settingsSchema.shape.clis,
  model_pool: settingsSchema.shape.model_pool,
  members: z.array(member).max(MAX_MEMBERS).default([]).describe("Teammates to launch"),
  tasks: z.array(task).max(LIMITS.tasksPerCall).default([]).describe("Tasks to add"),
});

export type DeclaredTask = z.output<typeof task>;

export interface TeamFile {
  /** Only those that the file names, with `clis` and `model_pool`. */
  settings: Record<string, unknown>;
  members: z.output<typeof member>[];
  tasks: DeclaredTask[];
  /** In place of `tasks`, when those come from another tool or from a planner. */
  plan?: NamedPlan;
  job?: Job;
}

function refuseRepeats(list: string, field: string, names: readonly string[]): void {
  const seen = new Set<string>();
  for (const [index, name] of names.entries()) {
    if (seen.has(name)) throw invalidAt([list, index, field], `repeats "${name}".`, "Give each its own.");
    seen.add(name);
  }
}

export function parseTeamFile(data: unknown): TeamFile {
  const file = parse(teamFileSchema, data, { code: "INVALID_CONFIG", noun: "field" });
  const { members, tasks } = file;
  refuseRepeats(
    "members",
    "name",
    members.map(({ name }) => name),
  );
  refuseRepeats(
    "tasks",
    "task_id",
    tasks.map(({ task_id }) => task_id),
  );

  // Parsing fills in defaults, which must not overwrite what the person has set in another way.
  const typed = isRecord(data) ? data : {};
  const named = new Set([
    ...Object.keys(typed),
    ...Object.keys((isRecord(typed.settings) ? typed.settings : file.settings) ?? {}),
  ]);
  const values = { ...file.settings, clis: file.clis, model_pool: file.model_pool };
  const settings = Object.fromEntries(Object.entries(values).filter(([name]) => named.has(name)));
  if (members.length + tasks.length + Object.keys(settings).length > 0) return { settings, members, tasks };
  throw new Refusal("INVALID_CONFIG", "The file declares nothing.", "Add settings, members or tasks.").within([]);
}

/** The JSON Schema for editors, by the path that it is shipped under. */
export function teamFileSchemaFiles(): Record<string, string> {
  const schema = { title: "Crewline team file", ...z.toJSONSchema(teamFileSchema, { io: "input", target: "draft-7" }) };
  return { "docs/team-file.schema.json": `${JSON.stringify(schema, null, 2)}\n` };
}
