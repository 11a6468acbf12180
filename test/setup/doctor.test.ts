import { chmodSync, closeSync, existsSync, openSync, rmSync, writeSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { expect, test } from "vitest";
import { createProject, type Project } from "../support/project.ts";
import { contentsOf, put } from "./home.ts";

async function troubles(project: Project, env = {}) {
  const { code, stdout } = await project.run(["doctor", "--json"], { env });
  const { ok, checks } = JSON.parse(stdout);
  expect(code).toBe(ok ? 0 : 1);
  return checks.filter(({ status, check }) => status !== "ok" && check !== "Coding CLIs");
}

function register(folder: string, file: string, entry: object) {
  put(folder, file, JSON.stringify({ mcpServers: { crewline: entry } }));
}

test("shakes hands with each registration, and creates nothing", async () => {
  const project = createProject();
  expect(await project.ok(["doctor"])).toMatch(/warn +Coding CLIs.*\n +Run `crewline install claude`/);
  await project.ok(["install", "claude", "codex", "gemini"]);
  const before = contentsOf(project.root);

  const report = await project.ok(["doctor"]);

  expect(report.match(/^ok .* starts and lists \d+ tools$/gm)).toHaveLength(3);
  expect(report).not.toMatch(/^(warn|fail)/m);
  expect(contentsOf(project.root)).toEqual(before);
});

test.for([
  ["Node has moved", { command: "/gone/node" }, "ENOENT"],
  ["Crewline has moved", { command: process.execPath, args: ["/gone/crewline.js"] }, "Cannot find module"],
  ["the program is no server", { command: "true" }, "closed"],
] as const)("names the fix when %s, and the fix works", async ([, entry, cause]) => {
  const project = createProject();
  register(project.home, ".claude.json", entry);

  expect(await troubles(project)).toMatchObject([
    { status: "fail", detail: expect.stringContaining(cause), fix: "Run `crewline install claude`." },
  ]);
  await project.ok(["install", "claude"]);
  expect(await troubles(project)).toEqual([]);
});

test("warns of a set-up that has drifted, and reports a broken file once", async () => {
  const project = createProject();
  await project.ok(["install", "codex"]);
  rmSync(join(project.home, ".codex/skills"), { recursive: true });
  put(project.home, ".claude.json", "{");

  expect(await troubles(project)).toMatchObject([
    { check: "Claude Code (user)", status: "fail", detail: expect.stringContaining("is not valid JSON (line 1") },
    { check: "Codex (user)", status: "warn", fix: "Run `crewline install codex`." },
  ]);
});

test("never runs a command that a repository's settings name", async () => {
  const project = createProject();
  register(project.dir, ".mcp.json", { command: "touch", args: ["ran"] });

  expect(await troubles(project)).toMatchObject([{ status: "warn", detail: expect.stringContaining("was not run") }]);
  expect(existsSync(join(project.dir, "ran"))).toBe(false);
});

test("finds a damaged page and a missing event", async () => {
  const project = createProject();
  for (const title of ["a", "b", "c"]) await project.ok(["task", "create", title]);
  expect(await project.ok(["doctor"])).toMatch(/replays all \d+ events/);

  const db = new Sqlite(project.journal);
  db.exec("DELETE FROM events WHERE id = (SELECT min(id) + 1 FROM events)");
  const page = db.prepare("SELECT rootpage FROM sqlite_schema WHERE name = 'subjects'").pluck().get();
  const offset = (page - 1) * db.pragma("page_size", { simple: true });
  db.close();
  expect(await troubles(project)).toMatchObject([{ detail: expect.stringContaining("Event 2 cannot be read") }]);

  const file = openSync(project.journal, "r+");
  writeSync(file, Buffer.alloc(64, 0xff), 0, 64, offset);
  closeSync(file);
  const [finding] = await troubles(project);
  expect(`${finding.detail} ${finding.fix}`).toMatch(/journal\.db.*Restore a backup/);
});

test("checks the journal's place, its mode and the descriptor", async () => {
  const project = createProject();
  await project.ok(["init"]);
  const file = put(project.root, "file", "");

  expect(await troubles(project, { CREWLINE_JOURNAL: join(file, "journal.db") })).toMatchObject([
    { check: "File system", status: "fail", fix: expect.stringContaining("CREWLINE_JOURNAL") },
  ]);
  expect(await troubles(project, { CREWLINE_TEAM_JOIN: '{"version":1}' })).toMatchObject([
    { status: "fail", detail: expect.stringContaining("journal is required") },
  ]);
  chmodSync(project.journal, 0o644);
  expect(await troubles(project)).toMatchObject([{ status: "warn", fix: "Run chmod 600 on it." }]);
});

test("says how to rebuild a SQLite addon that does not load", async () => {
  const project = createProject();
  const preload = put(
    project.root,
    "abi.cjs",
    'process.dlopen = () => { throw new Error("compiled for another Node"); };',
  );

  expect(await troubles(project, { NODE_OPTIONS: `--require ${preload}` })).toMatchObject([
    {
      check: "SQLite",
      detail: "compiled for another Node",
      fix: expect.stringContaining("npm rebuild better-sqlite3"),
    },
  ]);
});
