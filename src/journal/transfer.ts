import * as z from "zod";
import { Draft } from "../team/draft.ts";
import { eventBody, eventStamp, type TeamEvent } from "../team/events.ts";
import { isRecord, parse } from "../team/parse.ts";
import { messageOf, Refusal } from "../team/refusal.ts";
import { SYSTEM } from "../team/roster/state.ts";
import { settingsSchema } from "../team/settings-schema.ts";
import { evolve, type TeamState } from "../team/state.ts";
import { FORMAT } from "./format.ts";
import { Replica } from "./replica.ts";
import { damaged } from "./store.ts";
import type { TeamJournal } from "./team-journal.ts";

const FILE_KIND = "crewline-team";
/** A fixed batch bounds the memory even where large events follow many small ones. */
const EXPORT_BATCH = 16;

/** The first line. Its count is how a cut-off file is told from a whole one. */
const headerSchema = z.object({ format: z.literal(FILE_KIND), version: z.int(), events: z.int().min(0) });

function headerLine(team: string, events: number): string {
  return `${JSON.stringify({ format: FILE_KIND, version: FORMAT, team, events })}\n`;
}

const eventLine = (event: TeamEvent): string => `${JSON.stringify(event)}\n`;

/** An export of events that are already in memory. */
export function* exportOf(team: string, events: readonly TeamEvent[]): Generator<string> {
  yield headerLine(team, events.length);
  for (const event of events) yield eventLine(event);
}

/** A whole team as JSON Lines, in chunks: a header, then every event up to now. */
export async function* exportTeam(team: TeamJournal): AsyncGenerator<string> {
  const events = await team.read(({ state }) => state.seq);
  yield headerLine(team.name, events);
  let left = events;
  for await (const batch of team.events(0, { batch: EXPORT_BATCH })) {
    const page = batch.slice(0, left);
    yield page.map(eventLine).join("");
    left -= page.length;
    if (left === 0) return;
  }
  if (left > 0) throw damaged(`Event ${events - left + 1} is missing.`);
}

function badLine(line: number, cause: string): Refusal {
  return new Refusal("INVALID_IMPORT", `Line ${line}: ${cause}.`, "Import a file just as `crewline export` wrote it.");
}

function readHeader(data: unknown): number {
  const header = headerSchema.safeParse(data).data;
  if (!header) throw new Error("it is not the header of a team export (a task graph goes to `crewline task import`)");
  if (header.version > FORMAT) throw new Error(`format ${header.version} is newer than ${FORMAT}; upgrade Crewline`);
  return header.events;
}

function readEvent(data: unknown, expectedSeq: number): TeamEvent {
  const { seq, time, actor, ...body } = isRecord(data) ? data : {};
  eventStamp.parse({ seq, time, actor });
  eventBody.parse(body);
  // Kept as it came, so that exporting it again gives the same bytes.
  const event = data as TeamEvent;
  if (event.seq !== expectedSeq) throw new Error(`event ${expectedSeq} was expected, not ${event.seq}`);
  if (event.type === "team.configured") parse(settingsSchema, event.settings, { noun: "setting" });
  return event;
}

function causeOf(error: unknown): string {
  if (error instanceof SyntaxError) return "it is not JSON";
  const issue = error instanceof z.ZodError ? error.issues[0] : undefined;
  return issue ? `${z.core.toDotPath(issue.path) || "event"}: ${issue.message}` : messageOf(error);
}

/**
 * A database on another server can have the original's name, and the team would then pass for the original and end its
 * teammates' processes. Recording that it came from elsewhere makes it a copy like any other.
 */
function markAsCopy({ backend, name }: TeamJournal, state: TeamState): TeamEvent[] {
  const { home } = state.runtime;
  if (!backend.isShared || home?.journal !== backend.identity() || home.team !== name) return [];
  const draft = new Draft(state, Date.now(), new Map(), SYSTEM);
  draft.emit({ type: "team.located", home: { ...home, journal: `${home.journal} before an import` } });
  return draft.events;
}

/** Checks every line, then stores them all in one transaction, into a team that has no events. Returns their number. */
export async function importTeam(team: TeamJournal, lines: AsyncIterable<string> | Iterable<string>): Promise<number> {
  const replica = new Replica();
  const events: TeamEvent[] = [];
  let expected: number | undefined;
  let number = 0;
  for await (const line of lines) {
    number++;
    if (line.trim() === "") continue;
    try {
      const data: unknown = JSON.parse(line.trim());
      if (expected === undefined) {
        expected = readHeader(data);
        continue;
      }
      if (events.length === expected) throw new Error(`the header announced only ${expected} events`);
      const event = readEvent(data, events.length + 1);
      evolve(replica.state, event);
      events.push(event);
    } catch (error) {
      throw badLine(number, causeOf(error));
    }
  }
  if (expected === undefined) throw badLine(1, "the file is empty");
  if (events.length !== expected) throw badLine(number, `the file has ${events.length} of ${expected} events`);
  const commit = replica.commitOf([...events, ...markAsCopy(team, replica.state)]);
  await team.store.transact(async (reader) => {
    if ((await reader.after(0, 1)).length === 0) return commit;
    throw new Refusal("NOT_EMPTY", `Team "${team.name}" already has events.`, "Import under a new name with --team.");
  });
  return events.length;
}
