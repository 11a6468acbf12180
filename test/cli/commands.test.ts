import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createProject, eventually } from "../support/project.ts";

test("usage errors exit 2 with a suggestion, refusals exit 1, and neither creates a journal", async () => {
  const project = createProject({ git: false });
  expect(await project.run(["membres"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Did you mean members?"),
  });
  expect((await project.run(["send", "lead"])).code).toBe(2);
  expect((await project.run(["task", "update", "a", "--cancel", "--delete"])).code).toBe(2);
  expect((await project.run(["send", "nobody", "x"])).code).toBe(1);
  expect((await project.run(["init", "--set", "max_task=1"])).stderr).toContain('Did you mean "max_tasks"?');
  expect(await project.ok(["task", "create", "--help"])).toContain("Examples:\n  crewline task create");
  for (const args of [["status"], ["inbox"], ["log"], ["task", "list"]]) await project.ok(args);
  expect(readdirSync(project.dir)).toEqual([]);
});

test("settings are typed, bounded and restored by an empty value", async () => {
  const project = createProject();
  const set = async (pair: string) => (await project.json(["init", "--set", pair])).settings;
  expect(await set("max_members=1")).toMatchObject({ max_members: 1, max_tasks: 256 });
  expect(await set("workspace=false")).toMatchObject({ max_members: 1, workspace: false });
  await project.invite("alice");
  expect((await project.run(["invite", "bob"])).stderr).toContain("bob would be teammate 2; the limit is 1");
  expect((await project.run(["init", "--set", "max_members=0"])).stderr).toContain("the minimum is 1");
  expect((await set("max_members=")).max_members).toBe(16);
});

test("teams in one journal do not see each other", async () => {
  const project = createProject({ git: false });
  await project.ok(["task", "create", "Ours"]);
  await project.ok(["task", "create", "Theirs", "--team", "other"]);
  expect((await project.json(["task", "list"])).tasks).toMatchObject([{ id: "task-1", title: "Ours" }]);
  expect((await project.json(["task", "list"], { env: { CREWLINE_TEAM: "other" } })).tasks).toMatchObject([
    { title: "Theirs" },
  ]);
  expect(existsSync(join(project.dir, ".crewline", "journal.db"))).toBe(true);
});

test("inbox --watch and log --follow print as things happen, and end on Ctrl-C", async () => {
  const project = createProject();
  const lead = await project.invite("lead");
  const [inbox, log] = [project.start(["inbox", "--watch", "--json"], lead), project.start(["log", "--follow"])];
  for (const text of ["first", "second"]) {
    await project.ok(["broadcast", "-"], { input: `${text}\n` });
    for (const { output } of [inbox, log]) await eventually(() => expect(output.stdout).toContain(text));
  }
  for (const { child } of [inbox, log]) child.kill("SIGINT");
  expect([(await inbox.done).code, (await log.done).code]).toEqual([0, 0]);
  expect(inbox.output.stdout.trim().split("\n").map(JSON.parse)).toMatchObject([
    { from: "user", type: "broadcast", content: "first" },
    { content: "second" },
  ]);
  expect((await project.json(["inbox"], lead)).messages).toEqual([]);
});

test("mail that cannot be printed stays unread", async () => {
  const project = createProject();
  const lead = await project.invite("lead");
  await project.ok(["send", "lead", "Unprinted"]);
  const { child, done } = project.start(["inbox"], lead);
  child.stdout.destroy();
  await done;
  expect(await project.ok(["inbox"], lead)).toContain("Unprinted");
});

test("wide characters line up in tables", async () => {
  const project = createProject();
  await project.ok(["task", "create", "one", "--id", "任务"]);
  await project.ok(["task", "create", "two", "--id", "abcd"]);
  expect(await project.ok(["task", "list"])).toBe("ID    STATUS   TITLE\n任务  pending  one\nabcd  pending  two\n");
});

async function exportedTeam() {
  const project = createProject();
  const alice = await project.invite("alice");
  await project.ok(["task", "create", "Done", "--assignee", "alice"]);
  await project.ok(["task", "claim"], alice);
  await project.ok(["task", "complete", "--note", "多谢"], alice);
  await project.ok(["inbox"], alice);
  await project.ok(["send", "alice", "Unread\u2028line"]);
  return { alice, file: await project.ok(["export"]), tasks: await project.json(["task", "list"]) };
}

test("export and import carry a whole team: tasks, tokens and unread mail", async () => {
  const { alice, file, tasks } = await exportedTeam();
  const copy = createProject();
  await copy.ok(["import", "-"], { input: `\ufeff${file.replaceAll("\n", "\r\n")}\r\n` });
  expect(await copy.ok(["export"])).toBe(file);
  expect(await copy.json(["task", "list"])).toEqual(tasks);

  const moved = JSON.stringify({ ...JSON.parse(alice.env.CREWLINE_TEAM_JOIN), journal: copy.journal });
  const { messages } = await copy.json(["inbox"], { env: { CREWLINE_TEAM_JOIN: moved } });
  expect(messages).toMatchObject([{ content: "Unread\u2028line" }]);
  expect((await copy.run(["import", "-"], { input: file })).stderr).toContain("TEAM_NOT_EMPTY");
});

test("a damaged export is refused with its line, and nothing is stored", async () => {
  const { file } = await exportedTeam();
  const lines = file.trim().split("\n");
  const copy = createProject();
  for (const [damaged, cause] of [
    [lines.slice(0, -1), /has \d+ of \d+ events/],
    [lines.toSpliced(2, 1), /Line 3: event 2 was expected, not 3/],
    [lines.with(3, lines[3].slice(0, 20)), /Line 4: it is not JSON/],
    [lines.with(3, lines[3].replace("task.created", "task.invented")), /Line 4: type/],
    [lines.with(0, lines[0].replace('"version":2', '"version":3')), /upgrade Crewline/],
    [lines.slice(1), /Line 1: it is not the header/],
  ] as const) {
    expect((await copy.run(["import", "-"], { input: damaged.join("\n") })).stderr).toMatch(cause);
  }
  expect(await copy.log()).toEqual([]);
});
