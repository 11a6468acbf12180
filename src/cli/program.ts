import { Command, CommanderError } from "commander";
import { VERSION } from "../version.ts";
import { printable } from "./output.ts";

const USAGE_ERROR = 2;

interface Group {
  heading: string;
  load(): Promise<{ addCommands(program: Command): void }>;
  /** Commands that scripts call often. They start with only their own group loaded. */
  quick?: string[];
}

const GROUPS: Group[] = [
  { heading: "Set-up:", load: () => import("./commands/setup.ts") },
  { heading: "Team:", load: () => import("./commands/up.ts") },
  {
    heading: "Team:",
    load: () => import("./commands/team.ts"),
    quick: ["init", "invite", "members", "status", "approve"],
  },
  { heading: "Team:", load: () => import("./commands/jobs.ts") },
  {
    heading: "Teammates:",
    load: () => import("./commands/teammates.ts"),
    quick: ["spawn", "stop", "supervise", "reap"],
  },
  { heading: "Teammates:", load: () => import("./commands/worktrees.ts") },
  { heading: "Tasks and mail:", load: () => import("./commands/task.ts"), quick: ["task"] },
  {
    heading: "Tasks and mail:",
    load: () => import("./commands/mail.ts"),
    quick: ["send", "broadcast", "inbox", "wait"],
  },
  { heading: "Tasks and mail:", load: () => import("./commands/workspace.ts"), quick: ["workspace"] },
  { heading: "Scripting:", load: () => import("./commands/workflows.ts"), quick: ["run", "ask"] },
  { heading: "Watching:", load: () => import("./commands/board.ts") },
  { heading: "Watching:", load: () => import("./commands/observe.ts") },
  { heading: "Journal:", load: () => import("./commands/journal.ts"), quick: ["log"] },
  { heading: "Servers:", load: () => import("./commands/server.ts") },
];

export async function createProgram(groups = GROUPS): Promise<Command> {
  const program = new Command("crewline")
    .description("Make Claude Code, Codex and other coding CLIs one team.")
    .version(VERSION)
    .option("--team <name>", "the team (default: $CREWLINE_TEAM or main)")
    .option("--json", "print data instead of text")
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: (message, write) => write(printable(message)) })
    .showHelpAfterError("Add --help for usage. Put -- before text that starts with a dash.")
    .exitOverride();
  for (const { heading, load } of groups) (await load()).addCommands(program.commandsGroup(heading));
  return program;
}

export async function runCommandLine(args: string[]): Promise<void> {
  // A reader that has gone, as with `| head`, is no failure.
  process.stdout.on("error", (error: NodeJS.ErrnoException) => process.exit(error.code === "EPIPE" ? 0 : 1));
  const name = args.find((word) => word !== "--json") ?? "";
  const own = GROUPS.find(({ quick }) => quick?.includes(name));
  const program = await createProgram(own && [own]);
  try {
    await program.parseAsync(args, { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    process.exitCode = error.exitCode === 0 ? 0 : USAGE_ERROR;
  }
}
