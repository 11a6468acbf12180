import * as z from "zod";
import { LIMITS } from "../team/limits.ts";
import { text } from "../team/parse.ts";
import { submitPlan as submit } from "../team/tasks/plans.ts";
import { defineTool } from "./tool.ts";

export const submitPlan = defineTool({
  name: "submit_plan",
  description: "Send your plan for a task. Change nothing until it is approved.",
  input: z.strictObject({ task_id: text(LIMITS.name), plan: text(LIMITS.content) }),
  scope: "member",
  effect: "adds",
  isOn: (_settings, me) => me.planFirst,
  run: ({ session }, { task_id, plan }) => session.write((draft, me) => submit(draft, me, task_id, plan)),
  text: ({ task, request_id }) => `The plan for ${task.id} is ${request_id}. Wait for the answer: wait_for_change.`,
});
