import { chmodSync, copyFileSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join as joinPath } from "node:path";
import Sqlite from "better-sqlite3";
import { expect, test } from "vitest";
import { connect, join } from "../support/mcp.ts";
import { createProject, eventually, type Project } from "../support/project.ts";
import { peakWalBytes, WAL_BOUND } from "./harness/crowd.ts";
import { fillUntilRefused, runUnder, sentIn } from "./support.ts";

function onJournal<T>(path: string, use: (db: Sqlite.Database) => T) {
  const db = new Sqlite(path);
  try {
    return use(db);
  } finally {
    db.close();
  }
}

async function expectRefusal(project: Project, args: string[], code: string, options = {}) {
  const refusal = { code: 1, stdout: "", stderr: expect.stringMatching(new RegExp(`^TEAM_${code}: .*\\n$`)) };
  expect(await project.run(args, options)).toEqual(refusal);
}

/** A team with enough in it to have a snapshot, and a tail after that. */
async function busyTeam() {
  const project = createProject();
  const tasks = Array.from({ length: 200 }, (_, i) => ({ title: `Task ${i}`, content: "Words. ".repeat(100) }));
  await project.ok(["task", "import", "-"], { input: JSON.stringify(tasks) });
  await project.ok(["task", "claim"]);
  await project.ok(["send", "lead", "Hello"]);
  return project;
}

test("a journal that may not grow refuses the write, and works again once it may", async () => {
  const project = createProject();
  await project.ok(["init"]);
  const { acknowledged, refusal } = await fillUntilRefused(project, ["sh", "-c", 'ulimit -f 600; exec "$@"', "-"]);
  expect(refusal).toMatch(/^TEAM_JOURNAL_(FULL|IO): /);
  await project.ok(["send", "lead", "Room again"]);
  expect(await sentIn(project)).toEqual([...acknowledged, "Room again"]);
});

test.each(["file", "folder"])("a journal whose %s is read-only refuses a write", async (part) => {
  const project = createProject();
  await project.ok(["send", "lead", "Before"]);
  const path = part === "file" ? project.journal : dirname(project.journal);
  const { mode } = statSync(path);
  chmodSync(path, mode & 0o500);
  // Permissions do not bind root unless it gives up that power.
  const asUser = process.getuid?.() === 0 ? ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"] : [];
  const refused = runUnder(project, asUser, ["send", "lead", "During"]);
  chmodSync(path, mode);
  expect(refused).toMatchObject({ status: 1, stderr: expect.stringMatching(/^TEAM_JOURNAL_READ_ONLY: /) });
  expect(runUnder(project, asUser, ["send", "lead", "After"])).toMatchObject({ status: 0, stderr: "" });
  expect(await sentIn(project)).toEqual(["Before", "After"]);
});

test.each(["file", "folder"])("a running server refuses writes once its journal's %s is deleted", async (part) => {
  const project = createProject();
  const alice = await join(project, "alice");
  await alice.call("send_message", { to: "lead", content: "Before" });
  rmSync(part === "file" ? project.journal : dirname(project.journal), { recursive: true });
  expect(await alice.refused("send_message", { to: "lead", content: "Lost" })).toMatch(/^TEAM_JOURNAL_MISSING: /);

  if (part === "file") await expectRefusal(project, ["send", "lead", "Lost"], "JOURNAL_MISSING");
  for (const side of ["wal", "shm"]) rmSync(`${project.journal}-${side}`, { force: true });
  await project.ok(["send", "lead", "A new team"]);
  expect(await alice.refused("send_message", { to: "lead", content: "Lost" })).toMatch(/^TEAM_JOURNAL_MISSING: /);
  await alice.close();
  expect(await sentIn(project)).toEqual(["A new team"]);
});

test("a wait on a deleted journal says so, rather than that nothing is new", async () => {
  const project = createProject();
  const alice = await join(project, "alice");
  await alice.call("list_members");
  rmSync(dirname(project.journal), { recursive: true });
  expect(await alice.refused("wait_for_change", { timeout_s: 2 })).toMatch(/^TEAM_JOURNAL_MISSING: /);
});

test("a write is refused, not lost, once the WAL is deleted under a running server", async () => {
  const project = createProject();
  const alice = await join(project, "alice");
  await alice.call("list_members");
  for (const side of ["wal", "shm"]) rmSync(`${project.journal}-${side}`);
  expect(await alice.refused("send_message", { to: "lead", content: "Lost" })).toMatch(/^TEAM_JOURNAL_MISSING: /);
});

test.each<[string, (bytes: Buffer) => Buffer]>([
  [
    "has a flipped bit",
    (bytes) => bytes.fill(bytes[bytes.length >> 1] ^ 1, bytes.length >> 1, (bytes.length >> 1) + 1),
  ],
  ["is cut short", (bytes) => bytes.subarray(0, -10)],
  ["is empty", () => Buffer.alloc(0)],
])("a snapshot that %s is ignored, and then replaced", async (_, damage) => {
  const project = await busyTeam();
  const before = await project.json(["task", "list"]);
  const snapshot = () => onJournal(project.journal, (db) => db.prepare("SELECT state FROM snapshots").pluck().get());
  const damaged = damage((await snapshot()) as Buffer);
  onJournal(project.journal, (db) => db.prepare("UPDATE snapshots SET state = ?").run(damaged));
  expect(await project.json(["task", "list"])).toEqual(before);
  await project.ok(["send", "lead", "Any write"]);
  expect(snapshot()).not.toEqual(damaged);
  expect(await project.json(["task", "list"])).toEqual(before);
});

const editFile = (edit: (bytes: Buffer) => Buffer) => (path: string) => writeFileSync(path, edit(readFileSync(path)));
const editEvent = (sql: string) => (path: string) =>
  onJournal(path, (db) => db.exec(`${sql} WHERE id = (SELECT max(id) - 1 FROM events)`));

test.each<[string, (path: string) => unknown]>([
  ["its header overwritten", editFile((bytes) => bytes.fill("junk", 0, 100))],
  ["its pages overwritten", editFile((bytes) => bytes.fill("junk", 4096))],
  ["its end cut off", editFile((bytes) => bytes.subarray(0, bytes.length / 2))],
  ["an event gone", editEvent("DELETE FROM events")],
  ["an event garbled", editEvent("UPDATE events SET event = substr(event, 1, 30)")],
])("a database with %s is refused and left as it is", async (_, damage) => {
  const project = await busyTeam();
  damage(project.journal);
  const damaged = readFileSync(project.journal);
  for (const args of [["send", "lead", "Hi"], ["task", "list"], ["status"]]) {
    await expectRefusal(project, args, "JOURNAL_DAMAGED");
  }
  expect(await (await connect(project)).refused("list_members")).toMatch(/^TEAM_JOURNAL_DAMAGED: /);
  expect(readFileSync(project.journal).equals(damaged)).toBe(true);
});

test("damage to old events, which a snapshot hides, stops a log and an export", async () => {
  const project = await busyTeam();
  onJournal(project.journal, (db) => db.exec("DELETE FROM events WHERE id = (SELECT min(id) + 5 FROM events)"));
  for (const args of [["log"], ["export"]]) {
    expect(await project.run(args)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^TEAM_JOURNAL_DAMAGED: /),
    });
  }
});

test("a newer format is refused without a write, also by a server that was already running", async () => {
  const project = createProject();
  const alice = await join(project, "alice");
  await alice.call("list_members");
  onJournal(project.journal, (db) => db.pragma("user_version = 999"));
  expect(await alice.refused("send_message", { to: "lead", content: "Hi" })).toMatch(/^TEAM_JOURNAL_NEWER: /);
  await alice.close();
  const before = readFileSync(project.journal);
  await expectRefusal(project, ["send", "lead", "Hi"], "JOURNAL_NEWER");
  await expectRefusal(project, ["status"], "JOURNAL_NEWER");
  expect(readFileSync(project.journal).equals(before)).toBe(true);
});

test("while the write lock is held, reads go on and a write is refused in the end; a release lets it through", async () => {
  const project = createProject();
  const alice = await join(project, "alice");
  await alice.call("list_members");
  const holder = new Sqlite(project.journal);
  project.onCleanup(() => holder.close());
  holder.exec("BEGIN IMMEDIATE");

  const blocked = alice.refused("send_message", { to: "lead", content: "Refused" });
  expect(await project.json(["task", "list"])).toEqual({ tasks: [] });
  expect(await blocked).toMatch(/^TEAM_JOURNAL_BUSY: /);
  const waiting = alice.call("send_message", { to: "lead", content: "Delayed" });
  await alice.client.ping();
  holder.exec("ROLLBACK");
  await waiting;
  expect(await sentIn(project)).toEqual(["Delayed"]);
});

test("a clock that jumps changes neither the order of mail, nor who is alive, nor who owns what", async () => {
  const project = createProject();
  const [offset, preload] = [joinPath(project.root, "offset"), joinPath(import.meta.dirname, "jumping-clock.cjs")];
  writeFileSync(offset, "0");
  const { env } = await project.invite("alice");
  const alice = await connect(project, {
    env: { ...env, NODE_OPTIONS: `--require "${preload}"`, CLOCK_OFFSET: offset },
  });
  await project.ok(["task", "create", "Keep me"]);
  await alice.call("claim_task");

  for (const years of [5, -5, 0]) {
    const waiting = alice.call("wait_for_change", { timeout_s: 50 });
    writeFileSync(offset, String(years * 365 * 86_400_000));
    const { members } = await project.json(["members"]);
    expect(members).toContainEqual(expect.objectContaining({ name: "alice", tasks: ["task-1"] }));
    expect(members).not.toContainEqual(expect.objectContaining({ name: "alice", status: "offline" }));
    await project.ok(["send", "alice", `Now ${years}`]);
    expect(await waiting).toContain(`Now ${years}`);
    await alice.call("send_message", { to: "user", content: `Off by ${years}` });
  }
  const { messages } = await project.json(["inbox"]);
  expect(messages.map(({ content }) => content)).toEqual(["Off by 5", "Off by -5", "Off by 0"]);
  expect(messages[0].time > messages[1].time).toBe(true);
});

test("the WAL stays bounded while 20 servers wait", { timeout: 600_000 }, async () => {
  // Without checkpoints, this many writes would take it to about twice the bound.
  expect(await peakWalBytes(1_000, 60_000)).toBeLessThan(WAL_BOUND);
});

test("a backup of a live journal holds every write before it, and is a whole journal by itself", async () => {
  const project = createProject();
  const writers = [await join(project, "alice"), await join(project, "bob")];
  const acknowledged: string[] = [];
  let isDone = false;
  const writing = writers.map(async (writer, index) => {
    for (let count = 0; !isDone; count++) {
      await writer.call("send_message", { to: "lead", content: `${index}-${count}` });
      acknowledged.push(`${index}-${count}`);
    }
  });
  await eventually(() => expect(acknowledged.length).toBeGreaterThan(200));
  const before = [...acknowledged];
  await project.ok(["backup", joinPath(project.home, "backup.db")]);
  isDone = true;
  await Promise.all(writing);

  const restored = createProject();
  restored.env.CREWLINE_JOURNAL = joinPath(restored.home, "restored.db");
  copyFileSync(joinPath(project.home, "backup.db"), restored.env.CREWLINE_JOURNAL);
  expect(readdirSync(project.home)).toEqual(["backup.db"]);
  expect(statSync(joinPath(project.home, "backup.db")).mode & 0o777).toBe(0o600);
  expect(onJournal(restored.env.CREWLINE_JOURNAL, (db) => db.pragma("integrity_check", { simple: true }))).toBe("ok");
  const copied = await restored.log();
  expect(copied).toEqual((await project.log()).slice(0, copied.length));
  expect(await sentIn(restored)).toEqual(expect.arrayContaining(before));
  await restored.ok(["send", "alice", "It takes writes"]);
});

test("a backup that fails leaves no file that could pass for one", async () => {
  const project = await busyTeam();
  const file = joinPath(project.home, "backup.db");
  const failed = runUnder(project, ["sh", "-c", 'ulimit -f 100; exec "$@"', "-"], ["backup", file]);
  expect(failed).toMatchObject({ status: 1, stderr: expect.stringMatching(/^TEAM_JOURNAL_(FULL|IO): /) });
  expect(readdirSync(project.home)).toEqual([]);
});
