import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { eventually } from "../support/project.ts";
import { createBusyPair, createPair, read } from "./team.ts";

const LIBRARY = {
  "lib.mjs": "export const old = () => 1;\n",
  "check.sh": 'for file in *.mjs; do node "$file" || exit 1; done\n',
};
const RENAMED = { "lib.mjs": "export const renamed = () => 1;\n" };
const caller = (name: string) => ({ "caller.mjs": `import { ${name} } from "./lib.mjs";\n${name}();\n` });

test("a change that is red only beside other work goes back to its author, and no tip is ever red", async () => {
  const { dir, alice, bob, addTasks, tip, git, ok, notices, subjects } = await createPair(
    { check_command: "sh check.sh" },
    {},
    LIBRARY,
  );
  await addTasks("rename", { task_id: "call", reviewers: ["user"] }, "again");
  await bob.does("call", caller("old"));
  await alice.does("rename", RENAMED, { note: "old is now called renamed" });

  expect(await ok(["task", "verify", "call", "pass"])).toContain("call [in_progress @bob]");
  const { prompt } = await bob.prompt("did not land");
  expect(prompt).toMatch(
    /exited with 1 on top of the work that landed.*old is now called renamed.*\+export const renamed/s,
  );
  expect([read(bob.cwd, "lib.mjs"), subjects(await tip())]).toEqual([RENAMED["lib.mjs"], ["rename"]]);
  bob.write(caller("renamed"));
  await bob.complete();
  expect(await ok(["task", "get", "call"])).toMatch(/only this differs.*-old\(\);.*\+renamed\(\);/s);
  await ok(["task", "verify", "call", "pass"]);

  await alice.start("again", { "lib.mjs": LIBRARY["lib.mjs"] });
  expect(await alice.refused()).toMatch(/CHECK_FAILED.*on a clean checkout.*does not provide an export named/s);
  await ok(["merge"]);
  expect([subjects(), git(dir, "status", "--porcelain")]).toEqual([["rename", "call"], ""]);
  expect((await notices("task-revision")).map(({ to }) => to)).toEqual([["bob"]]);
});

test("conflicts are their author's to resolve, with or without markers, and no commit ever holds one", async () => {
  const files = { "a.txt": "a\n", "image.png": "\0first", "gone.txt": "here\n" };
  const { dir, alice, bob, addTasks, git, ok, subjects } = await createBusyPair({}, {}, files);
  await addTasks("first", "second", { task_id: "after", depends_on: ["first", "second"] });
  await bob.start("second", { "a.txt": "by bob\n", "image.png": "\0bob", "gone.txt": "edited\n" });
  await alice.start("first", { "a.txt": "by alice\n", "image.png": "\0alice" });
  rmSync(join(alice.cwd, "gone.txt"));
  await alice.complete({ note: "Rewrote a.txt" });

  expect(await bob.refused()).toMatch(
    /MERGE_CONFLICT.*marked in: a\.txt\..*without markers.*gone\.txt, image\.png.*by alice: Rewrote a\.txt.*\+by alice/s,
  );
  expect(read(bob.cwd, "a.txt")).toBe(
    "<<<<<<< crewline/landed/first\nby alice\n=======\nby bob\n>>>>>>> crewline/yours/second\n",
  );
  expect(await bob.refused({ paths: ["a.txt"] })).toContain("still conflict markers in: a.txt.");
  bob.write({ "a.txt": "by both\n", "image.png": "\0both" });
  expect(await bob.refused()).toContain("had a conflict without markers: gone.txt, image.png.");
  await bob.complete({ paths: ["gone.txt", "image.png"] });
  await alice.start("after");
  expect(read(alice.cwd, "a.txt")).toBe("by both\n");
  await alice.complete();

  await ok(["merge"]);
  expect([subjects(), read(dir, "image.png"), read(dir, "gone.txt")]).toEqual([
    ["first", "second"],
    "\0both",
    "edited\n",
  ]);
  expect(git(dir, "log", "--all", "--format=%s", "-G^<{7}")).toBe("");
});

test("a flaky check is retried and reported, a cancel wins while the check runs, and a revert lands", async () => {
  const project = await createPair();
  const { root, dir, alice, bob, addTasks, ok, run, start, notices, subjects } = project;
  const [flaky, slow, waiting] = ["flaky", "slow", "waiting"].map((name) => join(root, name));
  const check = `if rm ${flaky}; then exit 1; fi; while test -e ${slow}; do touch ${waiting}; sleep 0.05; done`;
  await ok(["init", `--set=check_command=${check}`, `--set=check_writable=${root}`]);
  const reviewed = (task_id: string) => ({ task_id, reviewers: ["user"] });
  await addTasks(reviewed("a"), "b", reviewed("c"), "d");
  await alice.does("a", { "from-a.txt": "a" });
  await bob.does("b", { "from-b.txt": "b" });
  writeFileSync(flaky, "");
  expect(await ok(["task", "verify", "a", "pass"])).toContain("a [completed");
  expect((await notices("check-flaky")).map(({ task_id }) => task_id)).toEqual(["a"]);

  await alice.does("c", { "from-c.txt": "c" });
  await bob.does("d", { "from-d.txt": "d" });
  writeFileSync(slow, "");
  const vote = start(["task", "verify", "c", "pass"]);
  await eventually(() => expect(existsSync(waiting)).toBe(true));
  expect((await run(["wait", "--until", "completed", "--timeout", "0.2"])).stderr).toContain("TEAM_WAIT_TIMEOUT");
  await ok(["task", "update", "c", "--cancel"]);
  rmSync(slow);
  expect((await vote.done).stdout).toContain("c [cancelled");
  expect((await run(["task", "update", "d", "--cancel"])).code).toBe(1);

  await ok(["task", "revert", "b"]);
  await ok(["merge"]);
  expect(subjects()).toEqual(["b", "a", "d", 'Revert "b"']);
  expect(["a", "b", "c", "d"].filter((id) => existsSync(join(dir, `from-${id}.txt`)))).toEqual(["a", "d"]);
});

test("on a red tip everyone is told once, and only the person can let a change through", async () => {
  const { alice, bob, addTasks, tip, ok, run, notices, subjects } = await createPair({
    check_command: "test -e fix.txt",
  });
  await addTasks("a", "b");
  for (const [member, id] of [
    [alice, "a"],
    [bob, "b"],
  ] as const) {
    await member.start(id, { [`from-${id}.txt`]: id });
    expect(await member.refused()).toContain("The check also fails without your change.");
  }
  expect((await notices("check-failing")).map(({ to }) => to)).toEqual([["lead", "user"]]);
  expect((await run(["task", "complete", "a", "--no-check"], alice)).code).toBe(1);
  expect(await ok(["task", "complete", "a", "--no-check"])).toContain("a [completed @alice]");
  bob.write({ "fix.txt": "" });
  await bob.complete();
  expect(subjects(await tip())).toEqual(["a", "b"]);
});
