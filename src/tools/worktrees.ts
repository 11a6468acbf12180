import * as z from "zod";
import type { SavedWork } from "../team/landing/state.ts";
import { listOf } from "../team/text.ts";
import { defineTool } from "./tool.ts";

function savedLine({ member, task_id, base, commit }: SavedWork): string {
  return `Saved work of ${member}${task_id ? ` on ${task_id}` : ""}: git diff ${base.slice(0, 12)} ${commit.slice(0, 12)}`;
}

export const listWorktrees = defineTool({
  name: "list_worktrees",
  description: "List the team's worktrees, the work that has landed and is not merged, and the work that was saved.",
  input: z.strictObject({}),
  scope: "member",
  effect: "reads",
  async run({ session }) {
    session.requireHost("look at worktrees");
    const { openSite } = await import("../worktrees/landing/site.ts");
    const { surveyWorktrees } = await import("../worktrees/landing/clean-up.ts");
    const worktrees = await surveyWorktrees(await openSite(session.team, session.cwd));
    const { branches, saved } = await session.read(({ state }) => state.landing);
    return { worktrees, undelivered: branches.flatMap(({ undelivered }) => undelivered), saved };
  },
  text: ({ worktrees, undelivered, saved }) =>
    [
      ...worktrees.map(
        ({ branch, path, kept }) => `${branch} in ${path}\n  ${kept.join("; ") || "unused, and it holds no work"}`,
      ),
      worktrees.length === 0 && "No worktrees.",
      undelivered.length > 0 && `Landed, and not merged yet: ${listOf(undelivered.map(({ task_id }) => task_id))}.`,
      ...saved.map(savedLine),
    ]
      .filter(Boolean)
      .join("\n"),
});

export const cleanWorktrees = defineTool({
  name: "clean_worktrees",
  description: "Remove the worktrees that nobody uses and that hold no unlanded work.",
  input: z.strictObject({ ignored: z.boolean().optional() }),
  scope: "operator",
  effect: "acts",
  async run({ session }, options) {
    session.requireHost("remove worktrees");
    const { openSite } = await import("../worktrees/landing/site.ts");
    const { cleanUpWorktrees } = await import("../worktrees/landing/clean-up.ts");
    return { worktrees: await cleanUpWorktrees(await openSite(session.team, session.cwd), options) };
  },
  text: ({ worktrees }) =>
    worktrees
      .map(({ path, kept }) => (kept.length > 0 ? `Kept ${path}: ${kept.join("; ")}` : `Removed ${path}`))
      .join("\n") || "No worktrees.",
});
