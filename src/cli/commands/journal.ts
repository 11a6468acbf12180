import { resolve } from "node:path";
import type { Command } from "commander";
import * as z from "zod";
import { isPostgresUrl } from "../../journal/location.ts";
import { backUp } from "../../journal/sqlite/database.ts";
import { describeEvent, isBookkeeping, publicEvent } from "../../team/describe.ts";
import type { TeamEvent } from "../../team/events.ts";
import { parse } from "../../team/parse.ts";
import { Refusal } from "../../team/refusal.ts";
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
  if (isPostgresUrl(session.team.journal)) {
    throw new Refusal(
      "INVALID_CONFIG",
      "backup copies SQLite journals.",
      "Use pg_dump, or `crewline export` per team.",
    );
  }
  const path = resolve(file);
  await backUp(session.team.journal, path);
  await show(json, { path }, () => `Copied the journal to ${path}`);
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
}
