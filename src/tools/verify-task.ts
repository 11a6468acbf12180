import * as z from "zod";
import { refuseStaleVote } from "../team/landing/rules.ts";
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
    commit: text(64).optional(),
  }),
  scope: "member",
  effect: "adds",
  run: ({ session }, { task_id, decision, feedback = "", commit }) =>
    session.write((draft, me) => {
      refuseStaleVote(draft, task_id, commit ?? session.reviewing.get(task_id));
      return verify(draft, me, task_id, decision, feedback);
    }),
  text: (outcome) => `Recorded. ${outcomeText(outcome)}`,
});
