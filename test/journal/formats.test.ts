import { copyFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { inflateSync } from "node:zlib";
import Sqlite from "better-sqlite3";
import { expect, test } from "vitest";
import { decodeSnapshot, encodeSnapshot, SNAPSHOT_VERSION } from "../../src/journal/snapshot.ts";
import { eventBody } from "../../src/team/events.ts";
import { saveState } from "../../src/team/state.ts";
import { createProject, ROOT } from "../support/project.ts";
import { replay } from "../support/rules.ts";

// Each folder holds a journal and its export as a release wrote them. Once it is out they are never edited: add a
// folder instead. Until then, scripts/fixture.ts adds events to the newest.
const FIXTURES = join(ROOT, "test", "fixtures");

const exportOf = (fixture: string) => readFileSync(join(FIXTURES, fixture, "team.jsonl"), "utf8");
const eventsIn = (text: string) =>
  text
    .trim()
    .split("\n")
    .slice(1)
    .map((line) => JSON.parse(line));

function openCopy(fixture = "format-1") {
  const project = createProject();
  project.env.CREWLINE_JOURNAL = join(project.root, "journal.db");
  copyFileSync(join(FIXTURES, fixture, "journal.db"), project.env.CREWLINE_JOURNAL);
  return project;
}

async function openImport(fixture = "format-1") {
  const project = createProject();
  project.env.CREWLINE_JOURNAL = join(project.root, "journal.db");
  await project.ok(["import", join(FIXTURES, fixture, "team.jsonl")]);
  return project;
}

test("the fixtures hold every type of event", () => {
  const stored = readdirSync(FIXTURES).flatMap((fixture) => eventsIn(exportOf(fixture)).map(({ type }) => type));
  expect(new Set(stored)).toEqual(new Set(eventBody.options.map(({ shape }) => shape.type.value)));
});

test.each([
  ["journal", openCopy],
  ["export", openImport],
])("a format 1 %s opens whole, and the team goes on", async (_kind, open) => {
  const project = await open();
  const exported = await project.ok(["export"]);
  expect(eventsIn(exported)).toEqual(eventsIn(exportOf("format-1")));
  // These two numbers are what makes the first release refuse events that it does not know.
  expect(JSON.parse(exported.split("\n")[0]).version).toBe(2);
  const db = new Sqlite(project.env.CREWLINE_JOURNAL);
  expect(db.pragma("user_version", { simple: true })).toBe(2);
  db.close();
  expect((await project.json(["task", "list"])).tasks).toMatchObject([
    { id: "parser", status: "completed", content: "YAML, 中文 too.", plan: "Use a library", review_round: 2 },
    { id: "task-1", status: "pending", assignee: "bob", title: "Test the parser", depends_on: ["parser"] },
  ]);
  expect((await project.json(["members"])).members.slice(2)).toMatchObject([
    { name: "alice", status: "invited", unread: 1 },
    { name: "bob" },
    { name: "gone", status: "shut_down" },
    { name: "carol", status: "failed", cli: "codex", model: "small", input_tokens: 100, cost_usd: 0.25 },
  ]);
  expect(await project.ok(["workspace", "read", "notes.md"])).toContain("# Notes");

  const journal = project.env.CREWLINE_JOURNAL;
  const alice = {
    version: 1,
    journal,
    team_name: "main",
    member_name: "alice",
    scope: "member",
    token: "fixture-token",
  };
  const inbox = await project.json(["inbox"], { env: { CREWLINE_TEAM_JOIN: JSON.stringify(alice) } });
  expect(inbox.messages).toMatchObject([{ from: "bob", content: "Still unread" }]);
  expect(await project.ok(["task", "create", "Next"])).toBe("Created task-3.\n");
});

test.each([
  ["journal", openCopy],
  ["export", openImport],
])("a format 2 %s opens whole", async (_kind, open) => {
  const project = await open("format-2");
  expect(eventsIn(await project.ok(["export"]))).toEqual(eventsIn(exportOf("format-2")));
  expect((await project.json(["task", "list"])).tasks).toMatchObject([
    { id: "writer", status: "completed", note: "It quotes commas", priority: 1, cli: "claude" },
    { id: "command", status: "pending" },
  ]);
  expect(await project.ok(["report"])).toContain("Write the CSV");
});

test("a snapshot of an earlier version is ignored", () => {
  const db = new Sqlite(openCopy().env.CREWLINE_JOURNAL);
  const bytes = db.prepare("SELECT state FROM snapshots").pluck().get();
  db.close();
  expect(JSON.parse(inflateSync(bytes).toString()).state.seq).toBeGreaterThan(0);
  expect(decodeSnapshot(bytes)).toBeUndefined();
});

// If this fails, a fold or a default has changed, and stored snapshots would give another state than their events.
// Raise SNAPSHOT_VERSION, and run this file with -u to record the new version's state.
test("the fixtures fold to the state that is recorded for this snapshot version", async () => {
  const states = readdirSync(FIXTURES).map((fixture) => {
    const state = replay(eventsIn(exportOf(fixture)));
    expect(saveState(decodeSnapshot(encodeSnapshot(state, "").bytes).state)).toEqual(saveState(state));
    return saveState(state);
  });
  await expect(`${JSON.stringify(states, null, 1)}\n`).toMatchFileSnapshot(`state-${SNAPSHOT_VERSION}.snap`);
});
