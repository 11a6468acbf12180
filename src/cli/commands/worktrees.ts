import type { Command } from "commander";
import { mergeByHand } from "../../tools/merge-work.ts";
import { cleanWorktrees, listWorktrees } from "../../tools/worktrees.ts";
import { addCommand, type Context, inTeam, patiently, showTool } from "../command.ts";

async function merge(context: Context, names: string[]): Promise<void> {
  const { check, ...options } = context.options;
  const waiting = patiently(context);
  for (const name of names.length > 0 ? names : [undefined]) {
    await showTool(waiting, mergeByHand, { ...options, name, no_check: check === false });
  }
}

export function addCommands(program: Command): void {
  addCommand(program, "merge [names...]", "Bring the team's landed work into this checkout", [
    "crewline merge",
    'crewline merge --squash --message "Add the export command"',
    "crewline merge alice bob",
  ])
    .option("--squash", "as one commit")
    .option("--message <text>", "for the squashed commit, or for edits that belong to no task")
    .option("--here", "into this branch, though the work started from another")
    .option("--no-check", "even if the result fails the team's check")
    .option("--mark-delivered", "merge nothing, and record that you have merged the work by hand")
    .action(inTeam(merge));

  const worktrees = addCommand(program, "worktrees", "List teammates' worktrees, and work that is landed or saved", [
    "crewline worktrees",
  ]).action(inTeam((context) => showTool(context, listWorktrees, {})));

  addCommand(worktrees, "clean", "Remove the worktrees that nobody uses and that hold no work", [
    "crewline worktrees clean",
  ])
    .option("--ignored", "also those that hold only files that git ignores, such as logs")
    .action(inTeam((context) => showTool(context, cleanWorktrees, context.options)));
}
