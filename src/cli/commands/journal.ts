import { resolve } from "node:path";
import type { Command } from "commander";
import * as z from "zod";
import { describeEvent, isBookkeeping, publicEvent } from "../../team/describe.ts";
import type { TeamEvent } from "../../team/events.ts";
import { parse } from "../../team/parse.ts";
import { requireOperator, requirePerson } from "../../team/roster/lookup.ts";
import { addCommand, type Context, inTeam, interruption } from "../command.ts";
import { readLines } from "../input.ts";
import { jsonLine, print, show, write } from "../output.ts";

const MAX_IMPORT_BYTES = 512 * 1024 * 1024;

function eventLine(event: TeamEvent): string {
  const { seq, time, actor, type } = event;
  return `${String(seq).padStart(5)}  ${time.slice(0, 19)}Z  ${actor.padEnd(10)} ${type.padEnd(16)} ${describeEvent(event)}`;
}

async function showLog({ session, json, options }: Context): Promise<void> {
  requireOperator(session.identity, "read the log, which holds everyone's mail");
  const input = z.object({
    after: z.int().min(0).default(0),
    follow: z.boolean().optional(),
    all: z.boolean().optional(),
  });
  const { after, follow, all } = parse(input, options);
  for await (const batch of session.team.events(after, { follow, signal: follow ? interruption() : undefined })) {
    // A descriptor can be revoked while its holder follows.
    if (follow) await session.read(() => {});
    const shown = batch.filter((event) => all || json || !isBookkeeping(event)).map(publicEvent);
    await (json ? write(shown.map(jsonLine).join("")) : print(shown.map(eventLine).join("\n")));
  }
}

async function exportEvents({ session }: Context): Promise<void> {
  requireOperator(session.identity, "export the team");
  const { exportTeam } = await import("../../journal/transfer.ts");
  for await (const chunk of exportTeam(session.team)) await write(chunk);
}

async function importEvents({ session, json }: Context, file: string): Promise<void> {
  requirePerson(session.identity, "import a team");
  const { importTeam } = await import("../../journal/transfer.ts");
  const events = await importTeam(session.team, readLines(file, MAX_IMPORT_BYTES));
  await show(
    json,
    { team: session.team.name, events },
    () => `Imported ${events} events into team ${session.team.name}.`,
  );
}

async function backUpJournal({ session, json }: Context, file: string): Promise<void> {
  requirePerson(session.identity, "back up the journal, which holds every team");
  const path = resolve(file);
  await session.team.backend.backUp(path);
  await show(json, { path }, () => `Copied the journal to ${path}`);
}

async function repair({ session, json, options }: Context): Promise<void> {
  requirePerson(session.identity, "repair the team");
  const { name, store } = session.team;
  const { repairTeam, Salvage } = await import("../../journal/repair.ts");
  if (options.print) {
    const { exportOf } = await import("../../journal/transfer.ts");
    for (const line of exportOf(name, (await new Salvage().read(store)).events)) await write(line);
    return;
  }
  const lost = await repairTeam(store, session.identity.name);
  await show(json, { team: name, lost }, () => {
    if (lost.length === 0) return `Team ${name} is whole. Nothing was changed.`;
    const lines = lost.map(({ seq, cause }) => `Event ${seq} is lost: ${cause}.`);
    return [...lines, `Repaired team ${name}. \`crewline log --json\` has what was left of each.`].join("\n");
  });
}

export function addCommands(program: Command): void {
  addCommand(program, "log", "Print the team's events; with --json, every one as a line", ["crewline log --follow"])
    .option("-f, --follow", "keep printing new events")
    .option("--all", "include bookkeeping, such as turns and the delivery of mail")
    .option("--after <seq>", "start after this event")
    .action(inTeam(showLog));

  addCommand(program, "export", "Print the whole team as JSON Lines", ["crewline export > team.jsonl"]).action(
    inTeam(exportEvents),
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
