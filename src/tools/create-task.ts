import * as z from "zod";
import { LIMITS } from "../team/limits.ts";
import { text } from "../team/parse.ts";
import { createTasks } from "../team/tasks/create.ts";
import { scopeWarnings } from "../team/tasks/scopes.ts";
import { expectedName } from "../team/tasks/staffing.ts";
import { listOf } from "../team/text.ts";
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
    .describe("name, name:challenger or name:inspector"),
  priority: z.int().min(-1_000).max(1_000).optional(),
  estimate: z.number().min(0.01).max(100_000).optional(),
  cli: text(LIMITS.name).optional(),
};

export const taskSpec = z.strictObject({
  ...taskFields,
  task_id: text(LIMITS.name).optional(),
  depended_by: taskIds.optional(),
});

export const createTask = defineTool({
  name: "create_task",
  description:
    "Add tasks, all or none. depends_on may name any task_id in this call. write_scopes: files or folders it will edit.",
  input: z.strictObject({ tasks: z.array(taskSpec).min(1).max(LIMITS.tasksPerCall) }),
  scope: "member",
  operatorParameters: ["assignee", "reviewers", "cli"],
  effect: "adds",
  run: ({ session }, args) =>
    session.write((draft, me) => {
      const { board } = draft.state;
      const tasks = createTasks(draft, me, args.tasks, expectedName);
      const warnings = tasks.flatMap((task) => scopeWarnings(board, task).map((warning) => `${task.id}: ${warning}`));
      return { tasks, warnings };
    }),
  text({ tasks, warnings }) {
    const blocked = tasks.filter(({ status }) => status === "blocked").length;
    const created = `Created ${listOf(
      tasks.map(({ id }) => id),
      100,
    )}${blocked > 0 ? ` (${blocked} blocked)` : ""}.`;
    return [created, ...warnings.slice(0, 10)].join("\n");
  },
});
