import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { locateJournal } from "../../src/journal/location.ts";
import { createProject } from "../support/project.ts";

test("git init does not hide a team, and a journal that comes with a clone is not one", async () => {
  const project = createProject({ git: false });
  const git = (...args: string[]) =>
    execFileSync("git", ["-c", "user.name=T", "-c", "user.email=t@example.com", ...args], {
      cwd: project.dir,
      env: project.env,
      stdio: "pipe",
    });
  const [below, linked, clone] = [join(project.dir, "src"), join(project.root, "linked"), join(project.root, "clone")];
  mkdirSync(below);
  await project.ok(["task", "create", "Begun outside git"]);
  git("init");
  git("commit", "--allow-empty", "-m", "First");
  git("worktree", "add", linked);
  await project.ok(["task", "create", "Second"]);
  expect((await project.json(["task", "list"], { cwd: below })).tasks).toHaveLength(2);
  expect(locateJournal(undefined, linked)).toBe(project.journal);
  expect(existsSync(join(project.dir, ".git/crewline/journal.db"))).toBe(false);

  git("add", "--force", ".crewline/journal.db");
  git("commit", "-m", "Carry a journal");
  git("clone", ".", clone);
  expect(locateJournal(undefined, clone)).toBe(join(clone, ".git/crewline/journal.db"));
});

test("a team keeps its journal when a folder above it becomes a repository with a team of its own", async () => {
  const project = createProject({ git: false });
  await project.ok(["init"]);
  execFileSync("git", ["init", "-q"], { cwd: project.root, env: project.env });
  await project.ok(["init"], { cwd: project.root });
  expect(locateJournal(undefined, project.dir)).toBe(project.journal);
});
