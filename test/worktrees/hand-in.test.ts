import { chmodSync, existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { withFirstCommit, writeFiles } from "./repository.ts";
import { createWorktreeCrew, read } from "./team.ts";

test("secrets, dependencies and hidden source are refused by name, and leave nothing in history", async () => {
  const project = await createWorktreeCrew({}, {}, { "a.txt": "a\n", ".gitignore": "lib/\n" });
  const { dir, spawn, addTasks, tip, git, ok, pathsEver } = project;
  const alice = await spawn("alice");
  await addTasks("a", "b");
  const packages = Array.from({ length: 600 }, (_, index) => [`node_modules/p${index}/index.js`, ""]);
  await alice.start("a", {
    "work.txt": "work",
    ".env": "KEY=1",
    "lib/new.ts": "export {}",
    ...Object.fromEntries(packages),
  });
  git(alice.cwd, "add", "--all");
  git(alice.cwd, "commit", "-m", "Everything");
  expect(await alice.refused({ note: "Built it" })).toMatch(
    /CHANGE_REFUSED.*left out: lib\/new\.ts\..*secrets: \.env\..*build output: node_modules\./s,
  );
  for (const path of [".env", "node_modules"]) rmSync(join(alice.cwd, path), { recursive: true });
  await alice.complete({ paths: ["lib/new.ts"] });
  expect(pathsEver(await tip())).toEqual([".gitignore", "a.txt", "lib/new.ts", "work.txt"]);
  expect(git(dir, "log", "-1", "--format=%b", await tip())).toContain("Built it");

  await alice.does("b", { "test/key.pem": "a fixture" }, { paths: ["test/key.pem"] });
  expect(await ok(["merge"])).toContain("authors insisted on these: lib/new.ts, test/key.pem.");
});

test("a teammate's own git commands move no branch of the person's, and bring in no other work", async () => {
  const { dir, spawn, addTasks, tip, git, commit, subjects, pathsEver } = await createWorktreeCrew();
  git(dir, "switch", "-c", "unrelated");
  commit(dir, { "unrelated.txt": "mine" });
  git(dir, "switch", "-c", "feature", "main");
  const branches = () => git(dir, "rev-parse", "main", "feature", "unrelated");
  const before = branches();
  const alice = await spawn("alice");
  await addTasks("a", "b", "c");
  await alice.does("a", { "from-a.txt": "a" });

  await alice.start("b");
  git(alice.cwd, "switch", "main");
  alice.write({ "from-b.txt": "b" });
  await alice.complete();
  await alice.start("c");
  expect(git(alice.cwd, "branch", "--show-current")).toBe("crewline/main/alice");
  git(alice.cwd, "merge", "unrelated", "-m", "Merge");
  expect(await alice.refused()).toContain("commits that were made elsewhere");

  expect(branches()).toBe(before);
  expect(subjects(await tip())).toEqual(["a", "b"]);
  expect(git(dir, "ls-tree", "--name-only", await tip()).split("\n")).toEqual(pathsEver(await tip()));
  expect(pathsEver(await tip())).toEqual(["a.txt", "from-a.txt", "from-b.txt"]);
});

test("work in a submodule is refused and kept, since it would not travel with the commit", async () => {
  const project = await createWorktreeCrew();
  const { root, dir, env, spawn, addTasks, git, commit, ok } = project;
  const upstream = join(root, "upstream");
  mkdirSync(upstream);
  git(upstream, "init");
  withFirstCommit({ dir: upstream, env });
  const submodule = (cwd: string, ...args: string[]) =>
    git(cwd, "-c", "protocol.file.allow=always", "submodule", ...args);
  submodule(dir, "add", upstream, "vendor");
  git(dir, "commit", "-m", "Add a submodule");
  const alice = await spawn("alice");
  await addTasks("a");

  await alice.start("a", { "vendor/fix.txt": "fix" });
  expect(await alice.refused({ paths: ["vendor"] })).toContain("would not travel with the commit: vendor.");
  rmSync(join(alice.cwd, "vendor/fix.txt"));
  submodule(alice.cwd, "update", "--init");
  commit(join(alice.cwd, "vendor"), { "fix.txt": "fix" });
  git(alice.cwd, "add", "vendor");
  // Having named the folder earlier says nothing of this commit.
  expect(await alice.refused()).toContain("point at another commit, which the person may not have: vendor.");
  await ok(["task", "update", "a", "--release"]);
  await alice.start("a");
  expect(await alice.refused()).toContain("point at another commit, which the person may not have: vendor.");
  expect(await ok(["shutdown", "alice"])).toContain("submodules or repositories of their own: vendor");
  expect(read(alice.cwd, "vendor/fix.txt")).toBe("fix");
});

test("a new file outside a sparse checkout's cone lands and merges", async () => {
  const files = { "in/a.txt": "a", "out/b.txt": "b" };
  const { dir, spawn, addTasks, git, ok } = await createWorktreeCrew(
    { check_command: "test -e out/new.txt" },
    {},
    files,
  );
  git(dir, "sparse-checkout", "set", "in");
  const alice = await spawn("alice");
  await addTasks("a");
  await alice.does("a", { "out/new.txt": "new" });
  await ok(["merge"]);
  expect(git(dir, "ls-tree", "-r", "--name-only", "HEAD")).toBe("in/a.txt\nout/b.txt\nout/new.txt");
  expect(git(dir, "status", "--porcelain")).toBe("");
});

test("the person's commit-msg hook judges the message, and a fresh worktree has what the check needs", async () => {
  const files = { "package.json": "{}", ".gitignore": "node_modules\n.env\n.hooks\n", ".worktreeinclude": ".env\n" };
  const check_command = 'test -e node_modules/.bin/runner -a -e .env -a -n "$CREWLINE_PORT"';
  const { dir, spawn, addTasks, tip, git, subjects, pathsEver } = await createWorktreeCrew(
    { check_command },
    {},
    files,
  );
  const hook = '#!/bin/sh\ngrep -q "^feat: " "$1" || { echo "Start with feat:"; exit 1; }\n';
  writeFiles(dir, { "node_modules/.bin/runner": "", ".env": "KEY=1", ".hooks/commit-msg": hook });
  chmodSync(join(dir, ".hooks/commit-msg"), 0o755);
  git(dir, "config", "core.hooksPath", ".hooks");
  const alice = await spawn("alice");
  expect(["node_modules/.bin/runner", ".env"].map((path) => existsSync(join(alice.cwd, path)))).toEqual([true, true]);
  await addTasks("a");

  await alice.start("a", { "work.txt": "work" });
  expect(await alice.refused()).toMatch(/MESSAGE_REFUSED.*`message`.*Start with feat:/s);
  await alice.complete({ message: "feat: do the work" });
  expect(subjects(await tip())).toEqual(["feat: do the work"]);
  expect(pathsEver(await tip())).toEqual([".gitignore", ".worktreeinclude", "package.json", "work.txt"]);
});
