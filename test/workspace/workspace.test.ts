import { expect, test } from "vitest";
import { join as addMember } from "../../src/team/roster/rules.ts";
import { saveState } from "../../src/team/state.ts";
import { lockFile, writeFile } from "../../src/team/workspace/rules.ts";
import { join } from "../support/mcp.ts";
import { createProject, eventually } from "../support/project.ts";
import { MemoryTeam } from "../support/rules.ts";

const write = (path, content, expected_version?) =>
  ["workspace", { action: "write", path, content, expected_version }] as const;
const act = (action, path?, more = {}) => ["workspace", { action, path, ...more }] as const;

test("members in different processes share versions, and a stale write is refused", async () => {
  const project = createProject();
  const [alice, bob] = [await join(project, "alice"), await join(project, "bob")];
  await alice.call(...write("reports/api.md", "One", 0));
  expect(await bob.refused(...write("reports/api.md", "Mine", 0))).toContain("is at version 1, not 0");
  expect(await bob.call(...write("./reports\\api.md", '{"two": 2}', "1"))).toBe("Wrote reports/api.md version 2.");

  expect(await alice.call(...act("read", "/reports//api.md"))).toMatch(/version 2, 10 bytes, by bob .*\n\{"two": 2\}$/);
  expect(await alice.call(...act("read", "reports/api.md", { expected_version: 1 }))).toMatch(/by alice .*\nOne$/);
  for (let version = 3; version <= 12; version++) await alice.call(...write("reports/api.md", `Take ${version}`));
  const { files } = await project.json(["workspace", "history", "reports/api.md"]);
  expect(files.map(({ version }) => version)).toEqual([12, 11, 10, 9, 8, 7, 6, 5, 4, 3]);
  expect(await project.ok(["workspace", "read", "reports/api.md", "1"])).toBe("One");
});

test("of racing writers that expect one version, one wins", async () => {
  const project = createProject();
  await project.ok(["workspace", "write", "plan", "Start"]);
  const args = (index) => ["workspace", "write", "plan", `Racer ${index}`, "--expected-version", "1"];
  const results = await Promise.all([0, 1, 2, 3, 4, 5].map((index) => project.run(args(index))));
  expect(results.map(({ code }) => code).sort()).toEqual([0, 1, 1, 1, 1, 1]);
});

test("a lock keeps others out until it is released, broken, left behind or expired", async () => {
  const project = createProject();
  const [alice, bob] = [await join(project, "alice"), await join(project, "bob")];
  await alice.call(...act("lock", "plan"));
  await alice.call(...write("plan", "Mine"));
  for (const call of [write("plan", "No"), act("lock", "plan"), act("unlock", "plan")]) {
    expect(await bob.refused(...call)).toContain("TEAM_FILE_LOCKED: alice has locked");
  }
  expect(await bob.call(...act("list"))).toContain("locked by alice");
  await alice.call(...act("unlock", "plan"));

  await bob.call(...act("lock", "plan"));
  await project.ok(["workspace", "unlock", "plan"]);
  await alice.call(...act("lock", "plan"));
  await project.ok(["invite", "alice", "--revoke"]);
  await bob.call(...act("lock", "plan"));
  await project.ok(["init", "--set", "lock_timeout_s=0.2"]);
  await eventually(() => project.ok(["workspace", "write", "plan", "At last"]));
});

test("renewing extends a lock, and a clock that is set back does not", () => {
  const team = new MemoryTeam();
  team.write("user", (draft) => addMember(draft, "alice", {}));
  const lock = (name) => team.write(name, (draft, me) => lockFile(draft, me, "plan"));
  for (const name of ["alice", "alice"]) {
    lock(name);
    team.now += 200_000;
  }
  expect(() => lock("lead")).toThrow("for another 100 s");
  team.now -= 86_400_000;
  lock("lead");
  expect(team.state.workspace.locks).toMatchObject([{ holder: "lead" }]);
});

test("contents stay out of the hot state", () => {
  const team = new MemoryTeam();
  team.write("lead", (draft, me) => writeFile(draft, me, "big", "secret ".repeat(100_000)));
  expect(JSON.stringify(saveState(team.state))).not.toContain("secret");
});

test.each(["line of text\n", "界😀", "<team-"])(
  "a long file of %j is read whole in pages under 10 KB while it changes",
  async (unit) => {
    const project = createProject();
    const alice = await join(project, "alice");
    const content = unit.repeat(6_000);
    await project.ok(["workspace", "write", "long", "-"], { input: content });
    let read = "";
    for (let next: object | undefined = {}; next; ) {
      const text = await alice.call(...act("read", "long", next));
      expect(Buffer.byteLength(text)).toBeLessThan(10_000);
      const [, page, expected_version, cursor] =
        /^.*\n([\s\S]*?)(?:\n\[Cut\. Read on with expected_version=(\d+), cursor=(\d+)\.\])?$/.exec(text);
      read += page;
      next = cursor && { expected_version, cursor };
      await alice.call(...write("long", "Replaced"));
    }
    expect(read.replaceAll("&lt;", "<")).toBe(content);
  },
);

test("a long list comes in pages, and a folder narrows it", async () => {
  const project = createProject();
  const alice = await join(project, "alice");
  const paths = Array.from({ length: 40 }, (_, index) => `logs/${"x".repeat(400)}${100 + index}`);
  for (const path of [...paths, "logs2", "__proto__", "constructor"]) await alice.call(...write(path, "."));
  const listed = [];
  for (let cursor = "0"; cursor; ) {
    const text = await alice.call(...act("list", "logs/", { cursor }));
    listed.push(...text.match(/^\S+(?= version)/gm));
    cursor = /cursor=(\d+)/.exec(text)?.[1];
  }
  expect(listed).toEqual(paths);
  expect((await project.json(["workspace", "list"])).files).toHaveLength(43);
});

test("the command keeps a file exactly, and prints control characters only when asked", async () => {
  const project = createProject();
  const input = "  a\r\n\x1b[2Jb\n\n";
  await project.ok(["workspace", "write", "odd", "-"], { input });
  expect(await project.ok(["workspace", "read", "odd", "--raw"])).toBe(input);
  expect((await project.json(["workspace", "read", "odd"])).content).toBe(input);
  expect(await project.ok(["workspace", "read", "odd"])).not.toContain("\x1b");
});

test("bad input and limits are refused with their cause, and the feature can be switched off", async () => {
  const project = createProject();
  await project.ok(["init", "--set", "max_workspace_files=1", "--set", "max_file_bytes=5"]);
  const alice = await join(project, "alice");
  await alice.call(...write("notes.md", "Hi"));
  await alice.call(...act("lock", "notes.md"));
  const refusals = [
    [write("notes.md", "界界"), "6 bytes; the limit is 5"],
    [write("other", "Hi"), "2 files; the limit is 1"],
    [act("lock", "other"), "2 locks; the limit is 1"],
    [write("../up", "Hi"), "not a workspace path"],
    [write("a\nb", "Hi"), "not a workspace path"],
    [act("write", "notes.md"), "content is missing or empty"],
    [act("read"), "path is required"],
    [act("read", "note.md"), 'Did you mean "notes.md"'],
    [act("read", "toString"), "no file"],
    [act("read", "notes.md", { expected_version: 2 }), "Its newest is 1"],
  ];
  for (const [call, cause] of refusals) expect(await alice.refused(...call)).toContain(cause);

  await project.ok(["init", "--set", "workspace=false"]);
  expect(await alice.toolNames()).not.toContain("workspace");
  expect((await project.run(["workspace", "list"])).stderr).toContain("TEAM_FEATURE_OFF");
});
