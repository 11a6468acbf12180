import type { Command } from "commander";
import { describeEvent, isBookkeeping } from "../../team/describe.ts";
import type { TeamEvent } from "../../team/events.ts";
import { toTheSecond } from "../../team/mail/envelope.ts";
import { readLog } from "../../tools/log.ts";
import { callTool } from "../../tools/tool.ts";
import { addCommand, type Context, inTeam, interruption, showTool } from "../command.ts";
import { readLines } from "../input.ts";
import { jsonLine, print, write } from "../output.ts";

const MAX_IMPORT_BYTES = 512 * 1024 * 1024;

const operations = (): Promise<typeof import("../../tools/journal.ts")> => import("../../tools/journal.ts");

function eventLine(event: TeamEvent): string {
  const { seq, time, actor, type } = event;
  return `${String(seq).padStart(5)}  ${toTheSecond(time)}  ${actor.padEnd(10)} ${type.padEnd(16)} ${describeEvent(event)}`;
}

async function showLog({ session, json, options: { all, ...args } }: Context): Promise<void> {
  for await (const batch of await callTool(session, readLog, args, {
    signal: args.follow ? interruption() : undefined,
  })) {
    const shown = batch.filter((event) => all || json || !isBookkeeping(event));
    await (json ? write(shown.map(jsonLine).join("")) : print(shown.map(eventLine).join("\n")));
  }
}

async function printExport({ session }: Context, salvage?: boolean): Promise<void> {
  for await (const chunk of await callTool(session, (await operations()).exportTeam, { salvage })) await write(chunk);
}

async function importEvents(context: Context, file: string): Promise<void> {
  await showTool(context, (await operations()).importTeam, { lines: () => readLines(file, MAX_IMPORT_BYTES) });
}

async function backUpJournal(context: Context, file: string): Promise<void> {
  await showTool(context, (await operations()).backUp, { file });
}

async function repair(context: Context): Promise<void> {
  await (context.options.print ? printExport(context, true) : showTool(context, (await operations()).repair, {}));
}

export function addCommands(program: Command): void {
  addCommand(program, "log", "Print the team's events; with --json, every one as a line", ["crewline log --follow"])
    .option("-f, --follow", "keep printing new events")
    .option("--all", "include bookkeeping, such as turns and the delivery of mail")
    .option("--after <seq>", "start after this event")
    .action(inTeam(showLog));

  addCommand(program, "export", "Print the whole team as JSON Lines", ["crewline export > team.jsonl"]).action(
    inTeam((context) => printExport(context)),
  );

  addCommand(program, "import <file>", "Restore an exported team into an empty one; - reads stdin", [
    "crewline import team.jsonl --team copy",
  ]).action(inTeam(importEvents));

  addCommand(program, "backup <file>", "Make a consistent copy of a SQLite journal while it is in use", [
    "crewline backup journal-backup.db",
  ]).action(inTeam(backUpJournal));

  addCommand(program, "repair", "Make a team with missing or unreadable events usable again", [
    "crewline repair --print > team.jsonl",
    "crewline repair",
  ])
    .option("--print", "change nothing, and print the repaired team as an export")
    .action(inTeam(repair));
}
