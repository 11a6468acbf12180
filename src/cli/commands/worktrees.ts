import type { Command } from "commander";
import { requireOperator } from "../../team/roster/lookup.ts";
import { mergeWork } from "../../tools/merge-work.ts";
import { addCommand, type Context, inTeam, showTool } from "../command.ts";
import { show } from "../output.ts";

async function merge(context: Context, names: string[]): Promise<void> {
  for (const name of names) await showTool(context, mergeWork, { name });
}

async function list({ session, json }: Context): Promise<void> {
  const { surveyWorktrees } = await import("../../worktrees/members.ts");
  const worktrees = await surveyWorktrees(session.team, session.cwd);
  const entries = worktrees.map(
    ({ branch, path, kept }) => `${branch} in ${path}\n  ${kept.join("; ") || "unused, and it holds no work"}`,
  );
  await show(json, { worktrees }, () => entries.join("\n") || "No worktrees.");
}

async function clean({ session, json, options }: Context): Promise<void> {
  requireOperator(session.identity, "remove worktrees");
  const { cleanUpTeam } = await import("../../worktrees/members.ts");
  const worktrees = await cleanUpTeam(session.team, session.cwd, { ignored: options.ignored === true });
  const lines = worktrees.map(({ path, kept }) =>
    kept.length > 0 ? `Kept ${path}: ${kept.join("; ")}` : `Removed ${path}`,
  );
  await show(json, { worktrees }, () => lines.join("\n") || "No worktrees.");
}

export function addCommands(program: Command): void {
  addCommand(program, "merge <names...>", "Merge teammates' branches into this checkout, in order", [
    "crewline merge alice bob",
  ]).action(inTeam(merge));

  const worktrees = addCommand(program, "worktrees", "List teammates' worktrees and the work that they hold", [
    "crewline worktrees",
  ]).action(inTeam(list));

  addCommand(worktrees, "clean", "Remove the worktrees that nobody uses and that hold no work", [
    "crewline worktrees clean",
  ])
    .option("--ignored", "also those that hold only files that git ignores, such as build output")
    .action(inTeam(clean));
}
