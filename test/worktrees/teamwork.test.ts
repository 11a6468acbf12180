import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { connect } from "../support/mcp.ts";
import { writeFiles } from "./repository.ts";
import { createWorktreeCrew } from "./team.ts";

const read = (...path: string[]) => readFileSync(join(...path), "utf8");

async function pair(settings = {}) {
  const project = await createWorktreeCrew(settings);
  const [alice, bob] = await Promise.all([project.spawn("alice"), project.spawn("bob")]);
  const notices = async () => (await project.notices("task-base")).map(({ content }) => content);
  return { ...project, alice, bob, notices };
}

test("eight spawns at once all succeed, and a failed one leaves nothing behind", async () => {
  const { dir, home, git, spawn, run } = await createWorktreeCrew({}, { broken: { driver: "acp", command: "false" } });
  const members = await Promise.all([..."abcdefgh"].map(spawn));
  expect(members.map(({ cwd }) => git(cwd, "branch", "--show-current"))).toEqual(
    [..."abcdefgh"].map((name) => `crewline/main/${name}`),
  );
  const leftovers = () => [
    git(dir, "worktree", "list"),
    git(dir, "branch"),
    readdirSync(join(home, ".local/share/crewline"), { recursive: true }),
  ];
  const before = leftovers();
  expect((await run(["spawn", "z", "--cli", "broken", "--isolation", "worktree"])).stderr).toContain("SPAWN_FAILED");
  expect(leftovers()).toEqual(before);
});

test("a task starts from its prerequisites' uncommitted work, whether claimed or claimed next", async () => {
  const { dir, alice, bob, addTasks, commit, git } = await pair();
  await addTasks(
    { task_id: "a", title: "Write a" },
    { task_id: "b", depends_on: ["a"] },
    { task_id: "c" },
    { task_id: "d", depends_on: ["b"] },
  );
  await alice.task("claim", "a");
  writeFiles(alice.cwd, { "from-a.txt": "a" });
  await alice.task("complete", "--note", "See from-a.txt");
  expect(git(alice.cwd, "log", "-1", "--format=%B")).toMatch(/^Write a\n\nSee from-a.txt\n\nCrewline-Task: a\n/);
  await alice.task("claim", "c");

  commit(dir, { "from-main.txt": "main" });
  await bob.task("claim", "b");
  expect([read(bob.cwd, "from-a.txt"), read(bob.cwd, "from-main.txt")]).toEqual(["a", "main"]);
  writeFiles(bob.cwd, { "from-b.txt": "b" });
  await bob.task("complete");
  await alice.task("complete", "--next");
  expect(read(alice.cwd, "from-b.txt")).toBe("b");
  expect(existsSync(join(dir, "from-a.txt"))).toBe(false);
});

test("a dispatched task's base is in place before its mail arrives", async () => {
  const { alice, bob, addTasks } = await pair({ dispatch_mode: "scheduled" });
  await addTasks(
    { task_id: "a", assignee: "alice" },
    { task_id: "b", title: "Second", assignee: "bob", depends_on: ["a"] },
  );
  await alice.prompt("is now yours");
  writeFiles(alice.cwd, { "from-a.txt": "a" });
  await alice.task("complete");
  expect((await bob.prompt('"Second" is now yours')).files).toContain("from-a.txt");
});

test("work passes through a task done in the shared folder, and each side is told what it lacks", async () => {
  const { dir, alice, bob, addTasks, ok, notices } = await pair();
  await addTasks({ task_id: "a" }, { task_id: "b", depends_on: ["a"] }, { task_id: "c", depends_on: ["b"] });
  await alice.task("claim", "a");
  writeFiles(alice.cwd, { "from-a.txt": "a" });
  await alice.task("complete");
  await ok(["task", "claim", "b"]);
  writeFiles(dir, { "draft.txt": "b" });
  await ok(["task", "complete"]);
  await bob.task("claim", "c");
  expect(read(bob.cwd, "from-a.txt")).toBe("a");
  expect(await notices()).toEqual([
    expect.stringContaining("b builds on work by alice that is not in your folder"),
    expect.stringMatching(/^c builds on work done in .* lacks their changes: draft\.txt\./),
  ]);
});

test("prerequisites that conflict must be resolved before the task completes or the branch merges", async () => {
  const { dir, alice, bob, addTasks, run, ok, notices } = await pair();
  await addTasks({ task_id: "a" }, { task_id: "b" }, { task_id: "c", depends_on: ["a", "b"] });
  for (const [member, id] of [
    [alice, "a"],
    [bob, "b"],
  ] as const) {
    await member.task("claim", id);
    writeFiles(member.cwd, { "a.txt": `by ${id}\n` });
    await member.task("complete");
  }
  await bob.task("claim", "c");
  expect(await notices()).toEqual([expect.stringContaining("with conflicts in: a.txt.")]);
  expect(read(bob.cwd, "a.txt")).toMatch(/^<{7} .*\nby b\n={7}\nby a\n>{7} /);
  expect((await run(["task", "complete"], bob)).stderr).toContain("still conflict markers in a.txt");
  expect((await run(["merge", "bob"])).stderr).toMatch(/MERGE_CONFLICT.* in a\.txt/);
  writeFiles(bob.cwd, { "a.txt": "by both\n" });
  await bob.task("complete");
  await ok(["merge", "alice", "bob"]);
  expect(read(dir, "a.txt")).toBe("by both\n");
});

test("a reviewer sees all that is new and nothing else, and only passed work merges", async () => {
  const project = await pair();
  const { dir, alice, bob, addTasks, commit, run, ok } = project;
  await addTasks(
    { task_id: "old" },
    { task_id: "given" },
    { task_id: "new", depends_on: ["given"], reviewers: ["bob"] },
  );
  for (const [member, id] of [
    [alice, "old"],
    [bob, "given"],
  ] as const) {
    await member.task("claim", id);
    writeFiles(member.cwd, { [`${id}.txt`]: id });
    await member.task("complete");
  }
  commit(dir, { "main.txt": "main" });
  commit(alice.cwd, { "early.txt": "before the claim\n" });
  await alice.task("claim", "new");
  writeFiles(alice.cwd, { "long.txt": `${"line\n".repeat(3_000)}the end\n` });
  await alice.task("complete");

  const reviewer = await connect(project, bob);
  let shown = "";
  for (let cursor: string | undefined = "0"; cursor; ) {
    const page = await reviewer.call("view_task", { task_id: "new", cursor });
    shown += page;
    cursor = /cursor=(\d+)/.exec(page)?.[1];
  }
  expect([...shown.matchAll(/^\+\+\+ b\/(.*)/gm)].map(([, file]) => file)).toEqual(["early.txt", "long.txt"]);
  expect(shown).toContain("+the end");

  expect((await run(["merge", "alice"], bob)).stderr).toContain("TEAM_LEAD_REQUIRED");
  expect(await ok(["merge", "alice"])).toMatch(/: old\.txt\.\nLeft out: the work on new/);
  await bob.task("verify", "new", "pass");
  const lead = await connect(project);
  expect(await lead.call("merge_work", { name: "alice" })).toContain("early.txt, given.txt, long.txt");
});

test("work that failed its review stays out of a merge, until a later review has covered it", async () => {
  const { dir, alice, addTasks, ok, run } = await pair();
  await addTasks(
    { task_id: "bad", reviewers: ["user"] },
    { task_id: "plain" },
    { task_id: "mend", reviewers: ["user"] },
  );
  async function work(id: string) {
    await alice.task("claim", id);
    writeFiles(alice.cwd, { [`${id}.txt`]: id });
    await alice.task("complete");
  }
  await work("bad");
  await ok(["task", "verify", "bad", "fail", "Wrong"]);
  await ok(["task", "update", "bad", "--cancel"]);
  await work("plain");

  expect((await run(["merge", "alice"])).stderr).toContain("alice's work on bad never passed its review");
  expect(existsSync(join(dir, "bad.txt"))).toBe(false);

  await work("mend");
  expect(await ok(["task", "get", "mend"])).toContain("+++ b/bad.txt");
  await ok(["task", "verify", "mend", "pass"]);
  expect(await ok(["merge", "alice"])).toContain("bad.txt, mend.txt, plain.txt");
});

test("whoever takes over a task gets what was handed in for it", async () => {
  const { alice, bob, addTasks, ok } = await pair();
  await addTasks({ task_id: "a", reviewers: ["user"] });
  await alice.task("claim", "a");
  writeFiles(alice.cwd, { "first-try.txt": "a" });
  await alice.task("complete");
  await ok(["task", "verify", "a", "fail", "Not yet"]);
  await ok(["task", "update", "a", "--assignee", "bob"]);
  expect((await bob.prompt("is now yours")).files).toContain("first-try.txt");
  await bob.task("complete");
  expect(await ok(["task", "get", "a"])).toContain("+++ b/first-try.txt");
});

test("an untracked file or an unmerged commit survives every clean-up, until it is merged", async () => {
  const { dir, alice, bob, spawn, commit, ok, json } = await pair();
  const carol = await spawn("carol");
  writeFiles(alice.cwd, { "untracked.txt": "alice" });
  commit(bob.cwd, { "unmerged.txt": "bob" });
  expect(await ok(["worktrees", "clean"])).toContain("carol is in the team");
  await ok(["stop"]);
  expect(await ok(["shutdown", "alice"])).toContain("untracked files: untracked.txt");
  expect(await ok(["shutdown", "bob", "--force"])).toContain("1 unmerged commit");
  await ok(["shutdown", "carol"]);
  expect(existsSync(carol.cwd)).toBe(false);
  expect((await json(["worktrees", "clean", "--ignored"])).worktrees.map(({ kept }) => kept).sort()).toEqual([
    ["1 unmerged commit"],
    ["untracked files: untracked.txt"],
  ]);

  expect((await spawn("alice")).cwd).toBe(alice.cwd);
  await ok(["shutdown", "alice"]);
  expect(await ok(["merge", "alice", "bob"])).toMatch(/untracked\.txt.*removed.*unmerged\.txt.*removed/s);
  expect([read(dir, "untracked.txt"), read(dir, "unmerged.txt")]).toEqual(["alice", "bob"]);
  expect(await ok(["worktrees"])).toBe("No worktrees.\n");
});
