import * as z from "zod";
import { isIsolated } from "../team/landing/lookup.ts";
import { refuseStaleVote } from "../team/landing/rules.ts";
import { LIMITS } from "../team/limits.ts";
import { text } from "../team/parse.ts";
import { verifyTask as verify } from "../team/tasks/reviews.ts";
import { prepareFolder } from "../worktrees/mail.ts";
import { outcomeOnceLanded } from "./landing.ts";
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
  async run(call, { task_id, decision, feedback = "", commit }) {
    const { session } = call;
    const { outcome, hasWorktree } = await session.write((draft, me) => {
      refuseStaleVote(draft, task_id, commit ?? session.reviewing.get(task_id));
      return { outcome: verify(draft, me, task_id, decision, feedback), hasWorktree: isIsolated(me) };
    });
    if (!hasWorktree) return outcome;
    // The landing may free the voter's own next task, and its worktree can be made ready only within a call.
    const landed = await outcomeOnceLanded(call, outcome);
    await prepareFolder(session.team, session.identity.name);
    return landed;
  },
  text: (outcome) => `Recorded. ${outcomeText(outcome)}`,
});
