import { join } from "node:path";
import { expect, test } from "vitest";
import { createProject, ROOT } from "../support/project.ts";
import { withTeammates } from "../teammates/crew.ts";
import { gitIn, writeFiles } from "./repository.ts";
import { read } from "./team.ts";

// Version 0.1.0 left this journal and these branches. Only the paths and the host's name were changed.
const FIXTURE = join(ROOT, "test", "fixtures", "format-1-worktrees");
const UNCOMMITTED = { alice: { "half.txt": "half\n" }, bob: {}, carol: { "loose.txt": "loose\n" }, dave: {} };

test("a team that 0.1.0 left with completed, half-done and unmerged work carries on and merges", async () => {
  const { root, dir, home, env, ok, json } = withTeammates(createProject());
  const git = gitIn(env);
  const folderOf = (name: string) => join(home, ".local/share/crewline/worktrees/project-8e9ae2cc/main", name);
  git(dir, "fetch", "--update-head-ok", join(FIXTURE, "repository.bundle"), "refs/heads/*:refs/heads/*");
  git(dir, "reset", "--hard");
  for (const [name, files] of Object.entries(UNCOMMITTED)) {
    git(dir, "branch", "--set-upstream-to=main", `crewline/main/${name}`);
    git(dir, "worktree", "add", folderOf(name), `crewline/main/${name}`);
    writeFiles(folderOf(name), files);
  }
  const journal = read(FIXTURE, "team.jsonl").replace("/scratch/agent.mjs", join(ROOT, "test/teammates/acp-agent.mjs"));
  await ok(["import", "-"], { input: journal.replaceAll("/scratch", root) });
  const files = () => git(dir, "ls-files").split("\n");

  expect(await ok(["merge"])).toMatch(/^Merged first, second into main.*the work on half, reviewed.*edits by carol/s);
  expect([files(), read(dir, "first.txt")]).toEqual([["a.txt", "first.txt", "mine.txt"], "first\nsecond\n"]);

  expect(await ok(["task", "get", "reviewed"])).toContain("+++ b/reviewed.txt");
  expect(await ok(["task", "verify", "reviewed", "pass"])).toContain("reviewed [completed");
  await ok(["send", "alice", '!call claim_task {"status":"completed"}\n']);
  await ok(["wait", "--until", "completed", "--timeout=100"]);
  await ok(["merge"]);
  await ok(["merge", "carol"]);

  expect(files().join(" ")).toBe(
    "a.txt first.txt half-committed.txt half.txt loose-committed.txt loose.txt mine.txt reviewed.txt",
  );
  const subjects = git(dir, "log", "--reverse", "--format=%s").split("\n");
  expect(subjects).toEqual(["Begin", "Mine", "First", "Second", "In review", "Half done", "Add a loose end"]);
  const [{ commit }] = (await json(["worktrees"])).saved;
  expect(git(dir, "show", `${commit}:bad.txt`)).toBe("bad");
});
