// Brings the fixture of the current journal format up to date. Run it only while that format is unreleased.
// Append events to its team.jsonl as `{"actor":…,"type":…}`, and this numbers and dates them and makes journal.db again.
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { FORMAT } from "../src/journal/format.ts";
import { TeamJournal } from "../src/journal/team-journal.ts";
import { exportOf, importTeam } from "../src/journal/transfer.ts";
import { eventBody, type TeamEvent } from "../src/team/events.ts";

const FIXTURES = "test/fixtures";
const CURRENT = `format-${FORMAT}`;
const START = Date.UTC(2027, 0, 4);

function eventsOf(fixture: string): TeamEvent[] {
  const lines = readFileSync(join(FIXTURES, fixture, "team.jsonl"), "utf8").split("\n");
  return lines.slice(1).flatMap((line) => (line.trim() ? JSON.parse(line) : []));
}

const events = eventsOf(CURRENT).map(({ seq: _seq, time: _time, ...rest }, index) => ({
  seq: index + 1,
  time: new Date(START + index * 1_000).toISOString(),
  ...rest,
}));
const lines = [...exportOf("main", events)];
const scratch = mkdtempSync(join(tmpdir(), "crewline-fixture-"));
const team = await TeamJournal.open(join(scratch, "journal.db"), "main");
try {
  await importTeam(team, lines);
  rmSync(join(FIXTURES, CURRENT, "journal.db"), { force: true });
  await team.backend.backUp(join(FIXTURES, CURRENT, "journal.db"));
  writeFileSync(join(FIXTURES, CURRENT, "team.jsonl"), lines.join(""));
} finally {
  await team.close();
  rmSync(scratch, { recursive: true });
}

const stored = new Set(readdirSync(FIXTURES).flatMap((fixture) => eventsOf(fixture).map(({ type }) => type)));
for (const { shape } of eventBody.options.filter(({ shape }) => !stored.has(shape.type.value))) {
  console.log(`No fixture has ${shape.type.value}, whose fields are: ${Object.keys(shape).join(", ")}`);
  process.exitCode = 1;
}
