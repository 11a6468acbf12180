import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { connect } from "../support/mcp.ts";
import { eventually } from "../support/project.ts";
import { createWorktreeCrew, read } from "./team.ts";

async function solo(...options: Parameters<typeof createWorktreeCrew>) {
  const project = await createWorktreeCrew(...options);
  return { ...project, alice: await project.spawn("alice") };
}

test("the person may commit, amend and switch branch meanwhile, and gets only the team's own commits", async () => {
  const project = await solo();
  const { dir, alice, spawn, addTasks, git, commit, ok, run, subjects } = project;
  await addTasks("a", "b", "c", "fix");
  commit(dir, { "mine.txt": "draft" });
  await alice.does("a", { "from-a.txt": "a" });
  writeFileSync(join(dir, "mine.txt"), "final");
  git(dir, "commit", "--amend", "-am", "Mine");
  git(dir, "switch", "-c", "trial");
  git(dir, "merge", "--no-edit", (await project.json(["worktrees"])).undelivered[0].commit, "--strategy-option=ours");
  await alice.does("b", { "from-b.txt": "b" });
  git(dir, "switch", "main");
  git(dir, "switch", "-c", "feature");
  expect((await run(["merge"])).stderr).toMatch(/WRONG_BRANCH.*started from main.*--here/);
  const lead = await connect(project);
  expect(await lead.call("merge_work", { here: true })).toContain("Merged a, b into feature");
  await alice.does("c", { "from-c.txt": "c" });
  await ok(["merge", "--squash", "--message", "Squashed"]);
  expect([subjects(), read(dir, "mine.txt")]).toEqual([["Mine", "a", "b", "Squashed"], "final"]);

  await ok(["shutdown", "alice"]);
  git(dir, "switch", "-c", "hotfix", "main");
  await (await spawn("alice")).does("fix", { "a.txt": "fixed\n" });
  await ok(["merge", "alice"]);
  expect(subjects()).toEqual(["Mine", "fix"]);
});

test("work that the person squashed by hand counts as delivered", async () => {
  const { dir, alice, addTasks, tip, git, ok, subjects } = await solo();
  await addTasks("a", "b", "c", "d");
  await alice.does("a", { "a.txt": "one\n" });
  await alice.does("b", { "a.txt": "two\n" });
  git(dir, "merge", "--squash", await tip());
  git(dir, "commit", "-m", "By hand");
  await alice.does("c", { "a.txt": "three\n" });
  await ok(["merge"]);
  expect(subjects()).toEqual(["By hand", "c"]);

  await alice.does("d", { "a.txt": "four\n" });
  writeFileSync(join(dir, "a.txt"), "four, as I would put it\n");
  git(dir, "commit", "-am", "Reworded");
  await ok(["merge", "--mark-delivered"]);
  await ok(["shutdown", "alice"]);
  expect([existsSync(alice.cwd), await ok(["worktrees"])]).toEqual([false, "No worktrees.\n"]);
});

test("work that conflicts with the person's, or is red beside it, becomes one task and then merges", async () => {
  const project = await solo({ check_command: "test ! -e left.txt -o ! -e right.txt" });
  const { dir, alice, addTasks, commit, git, stateOf, ok, run, json, subjects } = project;
  async function reconcile(refusal: RegExp, mend: () => unknown) {
    const before = stateOf(dir);
    for (const _twice of [1, 2]) expect((await run(["merge"])).stderr).toMatch(refusal);
    expect(stateOf(dir)).toEqual(before);
    const { tasks } = await json(["task", "claimable"]);
    expect(tasks).toMatchObject([{ title: "Reconcile the team's work with main" }]);
    await alice.start(tasks[0].id);
    await mend();
    await alice.complete();
    await ok(["merge"]);
  }
  await addTasks("clean", "clash");
  await alice.does("clean", { "clean.txt": "clean" });
  await alice.does("clash", { "a.txt": "theirs\n" });
  commit(dir, { "a.txt": "mine\n", "my.pem": "mine" });
  await reconcile(/MERGE_CONFLICT.*conflicts in a\.txt/s, async () => {
    git(alice.cwd, "reset", "--hard");
    alice.write({ "a.txt": "ours\n" });
    expect(await alice.refused()).toContain("would undo what the person has changed in: my.pem.");
    alice.write({ "my.pem": "mine" });
  });
  expect([subjects(), read(dir, "a.txt")]).toEqual([["Change a.txt, my.pem", "clean", "clash"], "ours\n"]);

  await addTasks("left");
  await alice.does("left", { "left.txt": "", "kept.txt": "" });
  commit(dir, { "right.txt": "" });
  await reconcile(/CHECK_FAILED.*passes without it/s, () => rmSync(join(alice.cwd, "left.txt")));
  expect(git(dir, "ls-files")).toBe("a.txt\nclean.txt\nkept.txt\nmy.pem\nright.txt");
});

test("Ctrl-C during a merge with a slow filter leaves the checkout as it was", async () => {
  const { root, dir, alice, addTasks, git, stateOf, start, ok } = await solo(
    {},
    {},
    { "a.txt": "a\n", ".gitattributes": "z.txt filter=slow\n" },
  );
  await addTasks("a");
  await alice.does("a", { "a.txt": "changed\n", "new/b.txt": "b", "z.txt": "z" });
  git(dir, "config", "filter.slow.smudge", `touch ${root}/filtering; sleep 100; cat`);
  const before = stateOf(dir);
  const merging = start(["merge"]);
  await eventually(() => expect(existsSync(join(root, "filtering"))).toBe(true));
  expect(read(dir, "a.txt")).toBe("changed\n");
  merging.child.kill("SIGINT");
  expect((await merging.done).stderr).toContain("TEAM_INTERRUPTED");
  expect([stateOf(dir), existsSync(join(dir, ".git/index.lock"))]).toEqual([before, false]);
  git(dir, "config", "--unset", "filter.slow.smudge");
  expect(await ok(["merge"])).toContain("a.txt, new/b.txt, z.txt");
});

test("only the part that the person has not taken by hand is merged, and a reopened task starts afresh", async () => {
  const { dir, spawn, addTasks, git, commit, ok, json, subjects } = await createWorktreeCrew();
  const alice = await spawn("alice", "!hang");
  await addTasks("a", "b", "c", "add");
  for (const id of ["a", "b", "c"]) await alice.does(id, { "a.txt": `${id}!\n` });
  await alice.does("add", { "a.txt": "added\n", "kept.txt": "" });
  git(dir, "merge", "--squash", (await json(["worktrees"])).undelivered[1].commit);
  git(dir, "commit", "-m", "Two by hand");
  await ok(["merge"]);
  expect(subjects()).toEqual(["Two by hand", "c", "add"]);

  commit(dir, { "a.txt": "mine\n" });
  await ok(["task", "update", "add", "--reopen"]);
  await alice.start("add");
  expect(read(alice.cwd, "a.txt")).toBe("mine\n");
});
