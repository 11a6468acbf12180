import { cpSync, existsSync, readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeFiles } from "./repository.ts";
import { createBusyPair, createPair, createWorktreeCrew, read } from "./team.ts";

test("eight spawns at once all succeed, and a failed one leaves nothing behind", async () => {
  const { dir, home, git, spawn, run } = await createWorktreeCrew({}, { broken: { driver: "acp", command: "false" } });
  const members = await Promise.all([..."abcdefgh"].map((name) => spawn(name)));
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

test("a task starts from the landed work and the person's commits, whether claimed or claimed next", async () => {
  const { dir, alice, bob, addTasks, tip, commit, git, transcript } = await createBusyPair({ check_command: "true" });
  await addTasks({ task_id: "a", title: "Write a" }, { task_id: "b", depends_on: ["a"] }, "c", {
    task_id: "d",
    depends_on: ["b"],
  });
  expect(await alice.does("a", { "from-a.txt": "a" }, { note: "See from-a.txt" })).toMatch(
    /^a \[completed.*Now ready: b/,
  );
  expect(git(dir, "log", "-1", "--format=%B", await tip())).toMatch(/^Write a\n\nSee from-a.txt\n\nCrewline-Task: a\n/);
  await alice.task("claim", "c");

  commit(dir, { "from-main.txt": "main" });
  expect(await bob.start("b")).toContain("read them again: from-a.txt, from-main.txt.");
  expect([read(bob.cwd, "from-a.txt"), read(bob.cwd, "from-main.txt")]).toEqual(["a", "main"]);
  bob.write({ "from-b.txt": "b" });
  await bob.task("complete");
  await alice.task("complete", "--next");
  expect(read(alice.cwd, "from-b.txt")).toBe("b");
  expect(existsSync(join(dir, "from-a.txt"))).toBe(false);

  const { prompt } = await alice.prompt("git worktree");
  const port = Number(/Ports (\d+) to/.exec(prompt)?.[1]);
  expect(prompt).toMatch(/from the branch main .*title and your note.*git stash.*this check passes: true/s);
  expect(transcript("alice", "opened")[0].env.CREWLINE_PORT).toBe(String(port));
  expect(transcript("bob", "opened")[0].env.CREWLINE_PORT).not.toBe(String(port));
});

test("a dispatched task's base is in place before its mail arrives", async () => {
  const { alice, bob, addTasks } = await createPair({ dispatch_mode: "scheduled" });
  await addTasks(
    { task_id: "a", assignee: "alice" },
    { task_id: "b", title: "Second", assignee: "bob", depends_on: ["a"] },
  );
  await alice.prompt("is now yours");
  alice.write({ "from-a.txt": "a" });
  await alice.task("complete");
  expect((await bob.prompt('"Second" is now yours')).files).toContain("from-a.txt");
});

test("work passes through a task done in the shared folder, and each side is told what it lacks", async () => {
  const { dir, alice, bob, addTasks, ok } = await createPair({ check_command: "test ! -e c.txt -o -e draft.txt" });
  await addTasks("a", { task_id: "b", depends_on: ["a"] }, { task_id: "c", depends_on: ["b"] });
  await alice.does("a", { "from-a.txt": "a" });
  expect(await ok(["task", "claim", "b"])).toContain("b builds on a, which landed but is not in your folder");
  writeFiles(dir, { "draft.txt": "b" });
  expect(await ok(["task", "complete"])).toContain("only once it is committed. These files there are not: draft.txt.");
  await bob.start("c", { "c.txt": "c" });
  expect(read(bob.cwd, "from-a.txt")).toBe("a");
  expect(await bob.refused()).toMatch(/CHECK_FAILED.*These files there are not: draft\.txt/s);
});

test("a reviewer gets the very change and a copy to write in, and an edit after the hand-in does not land", async () => {
  const { dir, alice, bob, addTasks, commit, git, run, ok, json, pathsEver } = await createPair({
    check_command: "echo checked > output.txt",
  });
  await addTasks("old", { task_id: "new", reviewers: ["bob"] });
  await bob.does("old", { "old.txt": "old" });
  commit(dir, { "main.txt": "main" });
  commit(alice.cwd, { "early.txt": "before the claim\n" });
  await alice.does("new", { "long.txt": `${"line\n".repeat(3_000)}the end\n` }, { note: "Built the long file" });

  let shown = "";
  for (let cursor: string | undefined = "0"; cursor; ) {
    const page = await bob.call("view_task", { task_id: "new", cursor });
    shown += page;
    cursor = /cursor=(\d+)/.exec(page)?.[1];
  }
  expect([...shown.matchAll(/^\+\+\+ b\/(.*)/gm)].map(([, file]) => file)).toEqual(["early.txt", "long.txt"]);
  expect(shown).toMatch(/It has passed the team's check.*\+the end/s);
  const copy = /a copy to run and write in: (.*)/.exec(shown)?.[1] ?? "";
  expect(read(copy, "long.txt")).toContain("the end");
  expect((await run(["merge", "alice"], bob)).stderr).toContain("TEAM_LEAD_REQUIRED");
  expect(await ok(["merge"])).toMatch(/: old\.txt\.\nLeft out: the work on new/);

  await bob.task("verify", "new", "fail", "Too long");
  await alice.start("new", { "long.txt": "short\n" });
  await alice.complete({ note: "Shortened it" });
  const stale = await (await bob.mcp()).refused("verify_task", { task_id: "new", decision: "pass" });
  expect(stale).toContain("TEAM_TASK_STALE_REVISION");
  alice.write({ "long.txt": "unseen\n" });
  expect(await bob.task("verify", "new", "pass")).toContain("new [completed");
  expect((await json(["task", "get", "new"])).note).toBe("Built the long file\nShortened it");
  await ok(["merge"]);
  expect(read(dir, "long.txt")).toBe("short\n");
  expect(pathsEver()).toEqual(["a.txt", "early.txt", "long.txt", "main.txt", "old.txt"]);
  expect(await ok(["task", "diff", "new"])).toContain("+short");
  const [saved] = (await json(["worktrees"])).saved;
  expect(git(dir, "show", `${saved.commit}:long.txt`)).toBe("unseen");
});

test("work that was turned down, or failed its check, is saved and never merged", async () => {
  const { dir, alice, bob, addTasks, git, ok, json, pathsEver } = await createBusyPair({
    check_command: "test ! -e red.txt",
  });
  await addTasks({ task_id: "bad", reviewers: ["user"] }, "plain", { task_id: "built", depends_on: ["plain"] }, "red");
  await alice.does("bad", { "bad.txt": "bad", ".gitignore": "*.db\n", "hidden.db": "" });
  await ok(["task", "verify", "bad", "fail", "Wrong"]);
  await ok(["task", "update", "bad", "--cancel"]);
  expect(await alice.call("view_task")).toContain("cancelled bad");
  alice.write({ "written-after-the-news.txt": "" });
  await alice.does("plain", { "plain.txt": "plain" });
  await bob.does("built", { "built.txt": "built" });
  await alice.start("red", { "red.txt": "red" });
  expect(await alice.refused()).toContain("TEAM_CHECK_FAILED");
  expect(await ok(["shutdown", "alice"])).toContain("unlanded work on red: red.txt");

  await ok(["merge", "alice", "bob"]);
  expect(pathsEver()).toEqual(["a.txt", "built.txt", "plain.txt"]);
  const { saved } = await json(["worktrees"]);
  expect(
    saved.filter(({ task_id }) => task_id).map(({ task_id, commit }) => git(dir, "show", `${commit}:${task_id}.txt`)),
  ).toEqual(["bad", "red"]);

  expect(await bob.start("red")).toContain("Your worktree has alice's unfinished work on red.");
  expect(read(bob.cwd, "red.txt")).toBe("red");
});

test("whoever takes over a task gets its edits, handed in or not", async () => {
  const { alice, bob, addTasks, ok } = await createPair();
  await addTasks({ task_id: "a", reviewers: ["user"] });
  await alice.does("a", { "first-try.txt": "a" });
  await ok(["task", "verify", "a", "fail", "Not yet"]);
  await alice.start("a", { "second-try.txt": "a" });
  await ok(["task", "update", "a", "--assignee", "bob"]);
  expect((await bob.prompt("is now yours")).files).toEqual(expect.arrayContaining(["first-try.txt", "second-try.txt"]));
  await bob.task("complete");
  expect(await ok(["task", "get", "a"])).toMatch(/b\/first-try\.txt.*b\/second-try\.txt/s);
});

test("edits that belong to no task survive every clean-up, until they are merged by name", async () => {
  const { dir, alice, bob, spawn, commit, ok, json } = await createPair();
  const carol = await spawn("carol");
  alice.write({ "untracked.txt": "alice" });
  commit(bob.cwd, { "unmerged.txt": "bob" });
  expect(await ok(["worktrees", "clean"])).toContain("carol is in the team");
  await ok(["stop"]);
  expect(await ok(["shutdown", "alice"])).toContain("unlanded work: untracked.txt");
  expect(await ok(["shutdown", "bob", "--force"])).toContain("unlanded work: unmerged.txt");
  await ok(["shutdown", "carol"]);
  expect(existsSync(carol.cwd)).toBe(false);
  expect((await json(["worktrees", "clean", "--ignored"])).worktrees.map(({ kept }) => kept).sort()).toEqual([
    ["unlanded work: unmerged.txt"],
    ["unlanded work: untracked.txt"],
  ]);

  expect((await spawn("alice")).cwd).toBe(alice.cwd);
  await ok(["shutdown", "alice"]);
  expect(await ok(["merge"])).toMatch(/nothing new.*edits by (alice, bob|bob, alice) that belong to no task/s);
  expect(await ok(["merge", "alice", "bob"])).toMatch(/untracked\.txt.*removed.*unmerged\.txt.*removed/s);
  expect([read(dir, "untracked.txt"), read(dir, "unmerged.txt")]).toEqual(["alice", "bob"]);
  expect(await ok(["worktrees"])).toBe("No worktrees.\n");
});

test("a moved project takes its worktrees along, and a copy leaves the original's alone", async () => {
  const { root, dir, spawn, addTasks, git, ok, json, onCleanup, run } = await createWorktreeCrew();
  const alice = await spawn("alice");
  await addTasks("a", "b");
  await alice.does("a", { "from-a.txt": "a" });
  await alice.start("b", { "from-b.txt": "b" });
  await (await alice.mcp()).close();
  await ok(["stop"]);
  const [copy, moved] = [{ cwd: join(root, "copy") }, { cwd: join(root, "moved") }];
  onCleanup(async () => {
    for (const place of [copy, moved].filter(({ cwd }) => existsSync(cwd))) await run(["stop"], place);
    if (existsSync(moved.cwd)) renameSync(moved.cwd, dir);
  });

  cpSync(dir, copy.cwd, { recursive: true });
  await ok(["shutdown", "alice"], copy);
  expect(await ok(["merge"], copy)).toContain("from-a.txt");
  expect([existsSync(join(dir, "from-a.txt")), read(alice.cwd, "from-b.txt")]).toEqual([false, "b"]);
  expect(git(alice.cwd, "rev-parse", "--git-common-dir")).toBe(join(dir, ".git"));

  renameSync(dir, moved.cwd);
  expect((await json(["worktrees"], moved)).worktrees[0].kept).toContain("unlanded work on b: from-b.txt");
  await ok(["task", "complete", "b", "--no-check"], moved);
  expect(await ok(["merge"], moved)).toContain("from-a.txt, from-b.txt");
});

test("a task that changes hands twice keeps its newest work, which finish will not drop", async () => {
  const { dir, alice, bob, spawn, addTasks, git, ok, run } = await createBusyPair();
  await addTasks("a", "b");
  await alice.start("a", { "a.txt": "alice\n" });
  await ok(["shutdown", "alice", "--force"]);
  await bob.start("a", { "a.txt": "alice and bob\n" });
  await ok(["task", "update", "a", "--release"]);
  await bob.start("b");
  const carol = await spawn("carol", "!hang");
  await carol.start("a");
  expect(read(carol.cwd, "a.txt")).toBe("alice and bob\n");

  bob.write({ "from-b.txt": "b" });
  await ok(["task", "update", "b", "--release"]);
  await addTasks("c");
  await bob.does("c", {});
  expect((await run(["finish"])).stderr).toContain("the work on b has not landed");
  await ok(["finish", "--keep", "left"]);
  expect(git(dir, "log", "--branches=left*", "--format=", "--name-only")).toContain("from-b.txt");
});
