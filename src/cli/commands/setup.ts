import { Argument, type Command, Option } from "commander";
import { VENDORS } from "../../agents/vendors/index.ts";
import { addCommand, type GlobalOptions, interruption } from "../command.ts";
import { print, show } from "../output.ts";

interface InstallOptions extends GlobalOptions {
  project?: boolean;
  dryRun?: boolean;
}

async function changeSettings(clients: string[], _options: unknown, command: Command): Promise<void> {
  const { project, dryRun, json } = command.optsWithGlobals<InstallOptions>();
  const { reportText, setUp } = await import("../../setup/report.ts");
  const goal = command.name() === "install" ? "installed" : "removed";
  const report = await setUp(goal, clients, { env: process.env, project: project ? process.cwd() : undefined }, dryRun);
  await show(json, report, () => reportText(report));
}

function addSettingsCommand(program: Command, name: string, description: string, examples: string[]): void {
  addCommand(program, name, description, examples)
    .addArgument(new Argument("<cli...>", "the coding CLIs").choices(VENDORS.map(({ name }) => name)))
    .option("--project", "in this folder's settings, not your own")
    .option("--dry-run", "show the changes and make none")
    .action(changeSettings);
}

async function doctor({ json, team }: GlobalOptions): Promise<void> {
  const { diagnose, findingsText } = await import("../../setup/doctor/index.ts");
  const checks = await diagnose(team);
  const ok = checks.every(({ status }) => status !== "fail");
  await show(json, { ok, checks }, () => findingsText(checks));
  if (!ok) process.exitCode = 1;
}

async function demo({ board, open, standIn }: { board?: boolean; open: boolean; standIn?: string }): Promise<void> {
  if (standIn) return (await import("../../demo/stand-in.ts")).standIn(standIn);
  const { runDemo } = await import("../../demo/run.ts");
  await runDemo({
    print,
    signal: interruption(),
    isWatched: process.stdout.isTTY === true,
    board: board ? { open } : undefined,
  });
}

export function addCommands(program: Command): void {
  addSettingsCommand(program, "install", "Register the server and the skills with coding CLIs", [
    "crewline install claude codex",
    "crewline install gemini --project --dry-run",
  ]);

  addSettingsCommand(program, "uninstall", "Remove what install added", ["crewline uninstall codex"]);

  addCommand(program, "doctor", "Check Node, SQLite, the journal and each registration", ["crewline doctor"]).action(
    () => doctor(program.opts<GlobalOptions>()),
  );

  addCommand(program, "demo", "Watch a scripted team land a job; needs no model", ["crewline demo --board"])
    .option("--board", "also show it on the board, until Ctrl-C")
    .option("--no-open", "print the board's URL and open no browser")
    .addOption(new Option("--stand-in <folder>").hideHelp())
    .action(demo);
}
