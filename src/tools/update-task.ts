import * as z from "zod";
import { LIMITS } from "../team/limits.ts";
import { text } from "../team/parse.ts";
import { scopeWarnings } from "../team/tasks/scopes.ts";
import { updateTask as update } from "../team/tasks/update.ts";
import { requireKinds, taskFields } from "./create-task.ts";
import { outcomeText } from "./task-text.ts";
import { defineTool } from "./tool.ts";

const isEmptyList = (value: unknown): boolean => value === "[]" || (Array.isArray(value) && value.length === 0);

export const updateTask = defineTool({
  name: "update_task",
  description: "Edit, release, reopen, cancel or delete a task. A list replaces the old one; [] sent alone clears it.",
  input: z.strictObject({
    task_id: text(LIMITS.name),
    expected_revision: z.int().min(0).optional(),
    ...taskFields,
    title: taskFields.title.optional(),
    action: z.enum(["release", "reopen", "cancel", "delete"]).optional(),
  }),
  scope: "member",
  operatorParameters: ["assignee", "reviewers", "cli"],
  effect: "changes",
  // Some models fill every optional with an empty value. That must not wipe a task's dependencies.
  fromModel({ task_id, expected_revision, ...changes }) {
    const given = Object.entries(changes).filter(([, value]) => value !== null && value !== "");
    const meant = given.length === 1 ? given : given.filter(([, value]) => !isEmptyList(value));
    return { task_id, expected_revision, ...Object.fromEntries(meant) };
  },
  async run({ session }, args) {
    await requireKinds(session, [args]);
    return session.write((draft, me) => {
      const outcome = update(draft, me, args);
      return { ...outcome, warnings: scopeWarnings(draft.state.board, outcome.task) };
    });
  },
  text: (data) => [outcomeText(data), ...data.warnings].join("\n"),
});
