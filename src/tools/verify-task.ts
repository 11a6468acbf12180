import * as z from "zod";
import { LIMITS } from "../team/limits.ts";
import { text } from "../team/parse.ts";
import { verifyTask as verify } from "../team/tasks/reviews.ts";
import { outcomeText } from "./task-text.ts";
import { defineTool } from "./tool.ts";

export const verifyTask = defineTool({
  name: "verify_task",
  description: "Vote on a task you review. decision: pass, fail, or an inspector's score from 0 to 1.",
  input: z.strictObject({
    task_id: text(LIMITS.name),
    decision: text(20),
    feedback: z.string().trim().max(LIMITS.note).optional(),
  }),
  scope: "member",
  effect: "adds",
  run: ({ session }, { task_id, decision, feedback = "" }) =>
    session.write((draft, me) => verify(draft, me, task_id, decision, feedback)),
  text: (outcome) => `Recorded. ${outcomeText(outcome)}`,
});
