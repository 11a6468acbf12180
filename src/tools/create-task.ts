import * as z from "zod";
import { LIMITS } from "../team/limits.ts";
import { text } from "../team/parse.ts";
import { lockName } from "../team/roster/presence.ts";
import { OTHER_VENDOR } from "../team/roster/rules.ts";
import { LEAD } from "../team/roster/state.ts";
import { forecast, forecastText } from "../team/schedule/forecast.ts";
import { createTasks } from "../team/tasks/create.ts";
import { overlapsAmongWaiting, scopeWarnings } from "../team/tasks/scopes.ts";
import { expectedName } from "../team/tasks/staffing.ts";
import { listOf, unique } from "../team/text.ts";
import type { Session } from "./session.ts";
import { defineTool } from "./tool.ts";

const taskIds = z.array(text(LIMITS.name)).max(LIMITS.dependencies);

/** Fields that a task is created with and can be edited in. */
export const taskFields = {
  title: text(LIMITS.title),
  content: z.string().trim().max(LIMITS.content).optional(),
  depends_on: taskIds.optional(),
  write_scopes: z.array(text(LIMITS.path)).max(LIMITS.writeScopes).optional(),
  assignee: text(LIMITS.name).optional(),
  reviewers: z
    .array(text(2 * LIMITS.name))
    .max(LIMITS.reviewers)
    .optional()
    .describe("name or other-vendor; may end in :challenger or :inspector"),
  priority: z.int().min(-1_000).max(1_000).optional().describe("higher first"),
  estimate: z.number().min(0.01).max(100_000).optional().describe("minutes"),
  cli: text(LIMITS.name).optional(),
};

export const taskSpec = z.strictObject({
  ...taskFields,
  task_id: text(LIMITS.name).optional(),
  depended_by: taskIds.optional(),
});

/** A misspelt kind would leave its task to nobody. */
export async function requireKinds(session: Session, specs: readonly { cli?: string }[]): Promise<void> {
  for (const cli of unique(specs.flatMap(({ cli }) => cli ?? []))) {
    const { resolveKind } = await import("../agents/kinds.ts");
    await resolveKind(await session.read(({ state }) => state.settings), cli);
  }
}

export const createTask = defineTool({
  name: "create_task",
  description:
    "Add tasks, all or none. depends_on may name any task_id in this call. write_scopes: files or folders it will edit.",
  input: z.strictObject({ tasks: z.array(taskSpec).min(1).max(LIMITS.tasksPerCall) }),
  scope: "member",
  operatorParameters: ["assignee", "reviewers", "cli"],
  effect: "adds",
  async run({ session }, args) {
    await requireKinds(session, args.tasks);
    const created = await session.write((draft, me) => {
      const { board, members } = draft.state;
      const tasks = createTasks(draft, me, args.tasks, expectedName);
      const named = unique(
        tasks.flatMap(({ assignee, reviewers }) => [assignee ?? [], reviewers.map(({ name }) => name)].flat()),
      );
      const absent = named.filter((name) => !members.has(name) && name !== OTHER_VENDOR);
      const warnings = [
        ...(absent.length > 0 ? [`Not in the team yet, so spawn them next: ${listOf(absent)}.`] : []),
        ...tasks.flatMap((task) => scopeWarnings(board, task).map((warning) => `${task.id}: ${warning}`)),
        ...overlapsAmongWaiting(board, tasks),
      ];
      const hasWorkers = me.name === LEAD && draft.state.schedule.launches.length > 0;
      return {
        tasks,
        warnings,
        forecast: tasks.length > 1 ? forecast(board) : undefined,
        workers: hasWorkers || undefined,
      };
    });
    // A lead in a terminal is woken by mail, so a wait would only cost it a request at each timeout.
    return { ...created, is_listening: created.workers && (await session.isHeld(lockName.listening)) };
  },
  text({ tasks, warnings, forecast, workers, is_listening }) {
    const blocked = tasks.filter(({ status }) => status === "blocked").length;
    const ids = tasks.map(({ id }) => id);
    return [
      `Created ${listOf(ids, 100)}${blocked > 0 ? ` (${blocked} blocked)` : ""}.`,
      ...warnings.slice(0, 10),
      forecast && forecastText(forecast),
      workers &&
        `Workers are launched as needed: spawn nobody. ${is_listening ? "End your turn" : "Call wait_for_change"}.`,
      workers && "You are woken for a decision, a failure or the end.",
    ]
      .filter(Boolean)
      .join("\n");
  },
});
