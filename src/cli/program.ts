import { Command, CommanderError } from "commander";
import { VERSION } from "../version.ts";
import { addBoardCommand } from "./commands/board.ts";
import { addJournalCommands } from "./commands/journal.ts";
import { addMailCommands } from "./commands/mail.ts";
import { addObservingCommands } from "./commands/observe.ts";
import { addServerCommands } from "./commands/server.ts";
import { addSetupCommands } from "./commands/setup.ts";
import { addTaskCommands } from "./commands/task.ts";
import { addTeamCommands } from "./commands/team.ts";
import { addTeammateCommands } from "./commands/teammates.ts";
import { addUpCommand } from "./commands/up.ts";
import { addWorkflowCommands } from "./commands/workflows.ts";
import { addWorkspaceCommands } from "./commands/workspace.ts";
import { addWorktreeCommands } from "./commands/worktrees.ts";
import { printable } from "./output.ts";

const USAGE_ERROR = 2;

/** Each of these loads on every start, so a command imports anything heavy inside its action. */
const GROUPS: [heading: string, ...((program: Command) => void)[]][] = [
  ["Set-up:", addSetupCommands],
  ["Team:", addUpCommand, addTeamCommands],
  ["Teammates:", addTeammateCommands, addWorktreeCommands],
  ["Tasks and mail:", addTaskCommands, addMailCommands, addWorkspaceCommands],
  ["Scripting:", addWorkflowCommands],
  ["Watching:", addBoardCommand, addObservingCommands],
  ["Journal:", addJournalCommands],
  ["Servers:", addServerCommands],
];

export function createProgram(): Command {
  const program = new Command("crewline")
    .description("Make Claude Code, Codex and other coding CLIs one team.")
    .version(VERSION)
    .option("--team <name>", "the team (default: $CREWLINE_TEAM or main)")
    .option("--json", "print data instead of text")
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: (message, write) => write(printable(message)) })
    .showHelpAfterError("Add --help for usage. Put -- before text that starts with a dash.")
    .exitOverride();
  for (const [heading, ...groups] of GROUPS) {
    program.commandsGroup(heading);
    for (const add of groups) add(program);
  }
  return program;
}

export async function runCommandLine(args: string[]): Promise<void> {
  // A reader that has gone, as with `| head`, is no failure.
  process.stdout.on("error", (error: NodeJS.ErrnoException) => process.exit(error.code === "EPIPE" ? 0 : 1));
  try {
    await createProgram().parseAsync(args, { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    process.exitCode = error.exitCode === 0 ? 0 : USAGE_ERROR;
  }
}
