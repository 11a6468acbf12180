import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { afterEach, describe, expect, test, vi } from "vitest";
import { TeamJournal } from "../../src/journal/team-journal.ts";
import { merge } from "../../src/worktrees/landing/merge.ts";
import { leaveWorktree, readyWorktree } from "../../src/worktrees/workplace.ts";
import { prepareWorktree } from "../../src/worktrees/worktree.ts";
import { createProject } from "../support/project.ts";
import { withFirstCommit, writeFiles } from "./repository.ts";

const alice = { team: "main", name: "alice" };
const read = (...path: string[]) => readFileSync(join(...path), "utf8");

afterEach(() => vi.unstubAllEnvs());

function repository() {
  const project = createProject();
  vi.stubEnv("HOME", project.home);
  for (const name of ["XDG_DATA_HOME", "XDG_CONFIG_HOME"]) vi.stubEnv(name, undefined);
  const files = { "a.txt": "a\n", "b.txt": "b\n", "lib/c.txt": "c\n", ".gitignore": "*.log\n" };
  return { ...project, ...withFirstCommit(project, files) };
}

/** A repository with a worktree whose owner is on no roster, as that of a workflow's worker is. */
async function withWorktree() {
  const project = repository();
  const team = await TeamJournal.open(project.journal, "main");
  project.onCleanup(() => team.close());
  const ready = () => readyWorktree(team, project.dir, "alice");
  return {
    ...project,
    ...(await ready()),
    ready,
    merge: () => merge(team, "user", project.dir, { name: "alice" }),
    leave: () => leaveWorktree(team, project.dir, "alice"),
  };
}

describe("preparing", () => {
  test("eight at once all succeed, out of reach of git status and git clean", async () => {
    const { dir, git } = repository();
    const trees = await Promise.all([..."abcdefgh"].map((name) => prepareWorktree(dir, { team: "v1..2", name })));
    expect(new Set(trees.map(({ path }) => path)).size).toBe(8);
    expect(git(dir, "status", "--porcelain", "--ignored")).toBe("");
    git(dir, "clean", "-ffdx");
    for (const { path, branch } of trees) expect(git(path, "branch", "--show-current")).toBe(branch);
  });

  test("a worktree is reused as it was left, and remade from its branch if its folder has gone", async () => {
    const { dir, commit } = repository();
    const { path, cwd } = await prepareWorktree(join(dir, "lib"), alice);
    expect(cwd).toBe(join(path, "lib"));
    commit(path, { "done.txt": "done" });
    writeFiles(path, { "draft.txt": "draft" });
    expect(await prepareWorktree(dir, alice)).toMatchObject({ path, isNew: false });
    expect(read(path, "draft.txt")).toBe("draft");
    rmSync(path, { recursive: true });
    expect(await prepareWorktree(dir, alice)).toMatchObject({ path, isNew: true });
    expect(read(path, "done.txt")).toBe("done");
  });

  test("a failed checkout leaves no folder, branch or setting", async () => {
    const { dir, home, git, commit } = repository();
    commit(dir, { ".gitattributes": "b.txt filter=broken\n" });
    git(dir, "config", "filter.broken.smudge", "false");
    git(dir, "config", "filter.broken.required", "true");
    const config = read(dir, ".git/config");
    await expect(prepareWorktree(dir, alice)).rejects.toThrow(/TEAM_GIT_FAILED.*b\.txt/);
    expect(git(dir, "branch", "--list", "crewline/*")).toBe("");
    expect(git(dir, "worktree", "list").split("\n")).toHaveLength(1);
    expect(readdirSync(join(home, ".local/share/crewline/worktrees"))).toEqual([]);
    expect(read(dir, ".git/config")).toBe(config);
  });

  test("one that a crash left half made is made again", async () => {
    const { dir, git } = repository();
    const { path } = await prepareWorktree(dir, alice);
    git(dir, "worktree", "lock", "--reason", "crewline is preparing it", path);
    rmSync(join(path, "a.txt"));
    await prepareWorktree(dir, alice);
    expect(read(path, "a.txt")).toBe("a\n");
  });

  test("a new clone in the same place leaves the old one's worktree alone", async () => {
    const project = repository();
    const old = await prepareWorktree(project.dir, alice);
    rmSync(join(project.dir, ".git"), { recursive: true });
    project.git(project.dir, "init");
    await expect(prepareWorktree(project.dir, alice)).rejects.toThrow("Make a first commit");
    withFirstCommit(project);
    expect((await prepareWorktree(project.dir, alice)).path).not.toBe(old.path);
    expect(read(old.path, "b.txt")).toBe("b\n");
  });
});

describe("merging", () => {
  test("the person's staged, unstaged and untracked changes stay exactly as they are", async () => {
    const { dir, path, git, commit, stateOf, merge } = await withWorktree();
    writeFiles(path, { "new é.txt": "new" });
    commit(dir, { "other.txt": "other" });
    writeFiles(dir, { "a.txt": "staged\n", "b.txt": "unstaged\n", "mine.txt": "mine" });
    git(dir, "add", "a.txt");
    git(dir, "config", "merge.autoStash", "true");
    const [, ...before] = stateOf(dir);
    const merged = await merge();
    expect(merged).toMatchObject({ into: "main", files: ["new é.txt"], uncommitted: [] });
    expect(stateOf(dir)).toEqual([merged.commit, ...before]);
  });

  test.each([
    ["a conflict", ({ dir, commit }) => commit(dir, { "a.txt": "theirs\n" }), /MERGE_CONFLICT.* in a\.txt\./],
    ["an edit", ({ dir }) => writeFiles(dir, { "a.txt": "mine\n" }), /UNCOMMITTED_CHANGES.*a\.txt/],
    ["a deletion", ({ dir }) => rmSync(join(dir, "a.txt")), /UNCOMMITTED_CHANGES.*a\.txt/],
    ["an untracked file", ({ dir }) => writeFiles(dir, { "new/n.txt": "mine" }), /new\/n\.txt/],
    ["an ignored file", ({ dir }) => writeFiles(dir, { "x.log": "mine" }), /x\.log/],
    ["a bisect", ({ dir, git }) => git(dir, "bisect", "start"), /GIT_BUSY.*bisect/],
  ])("%s in the way is named, and both sides stay as they were", async (_what, arrange, refusal) => {
    const project = await withWorktree();
    const { dir, path, git, stateOf, merge } = project;
    writeFiles(path, { "a.txt": "alice\n", "new/n.txt": "alice", "x.log": "alice" });
    git(path, "add", "--force", "x.log");
    arrange(project);
    const before = [stateOf(dir), stateOf(path)];
    await expect(merge()).rejects.toThrow(refusal);
    expect([stateOf(dir), stateOf(path)]).toEqual(before);
  });

  test("whatever either side has done, the person's files keep what they have not committed", async () => {
    const { dir, git, commit, stateOf, merge, ready } = await withWorktree();
    const start = git(dir, "rev-parse", "HEAD");
    const paths = fc.constantFrom("a.txt", "b.txt", "lib", "lib/c.txt", "lib/new.txt", "new", "new/n.txt");
    const edits = fc.array(fc.record({ file: paths, remove: fc.boolean(), stage: fc.boolean() }), { maxLength: 2 });
    const apply = (folder, changes, content) => {
      for (const { file, remove, stage } of changes) {
        const parent = join(folder, dirname(file));
        if (statSync(parent, { throwIfNoEntry: false })?.isFile()) rmSync(parent);
        rmSync(join(folder, file), { recursive: true, force: true });
        if (!remove) writeFiles(folder, { [file]: content });
        if (stage) git(folder, "add", "--all");
      }
    };
    const property = fc.asyncProperty(edits, edits, edits, async (theirs, committed, uncommitted) => {
      const reset = (folder) => [git(folder, "reset", "--hard", start), git(folder, "clean", "-fd")];
      reset(dir);
      const { path } = await ready();
      reset(path);
      apply(path, theirs, "alice\n");
      apply(dir, committed, "committed\n");
      git(dir, "add", "--all");
      commit(dir, { "other.txt": "other" });
      apply(dir, uncommitted, "uncommitted\n");
      const before = [stateOf(dir), stateOf(path)];
      await merge().then(
        () => expect(stateOf(dir).slice(1)).toEqual(before[0].slice(1)),
        (error) => expect([error.name, stateOf(dir), stateOf(path)]).toEqual(["Refusal", ...before]),
      );
    });
    const edit = (file: string, stage = false) => [{ file, remove: false, stage }];
    const examples = [
      [edit("new"), [], edit("new/n.txt", true)],
      [edit("new/n.txt"), [], edit("new", true)],
    ];
    await fc.assert(property, { examples, seed: 4, numRuns: 8 });
  });

  test("a hook that the teammate wrote does not run", async () => {
    const { dir, path, root, git, merge } = await withWorktree();
    git(dir, "config", "core.hooksPath", "hooks");
    for (const hook of ["pre-commit", "post-merge", "post-index-change", "reference-transaction"]) {
      writeFiles(path, { [`hooks/${hook}`]: `#!/bin/sh\ntouch ${root}/ran\n` });
      chmodSync(join(path, "hooks", hook), 0o755);
    }
    expect((await merge()).files).toHaveLength(4);
    expect(existsSync(join(root, "ran"))).toBe(false);
  });
});

describe("cleaning up", () => {
  test.each([
    ["unlanded work: n.txt", (path) => writeFiles(path, { "n.txt": "n" })],
    ["unlanded work: a.txt", (path) => writeFiles(path, { "a.txt": "edited" })],
    ["ignored files: run.log", (path) => writeFiles(path, { "run.log": "results" })],
    ["unlanded work: n.txt", (path, { commit }) => commit(path, { "n.txt": "n" })],
    ["unlanded work: n", (path, { git, commit }) => [git(path, "switch", "--detach"), commit(path, { n: "n" })]],
    ["commits on its branch", (path, { git, commit }) => [commit(path, { n: "n" }), git(path, "switch", "-d", "main")]],
    ["unlanded work: n", (path, { commit }) => [commit(path, { n: "n" }), rmSync(path, { recursive: true })]],
    [
      "unlanded work: a.txt",
      (path, { git }) => [
        git(path, "update-index", "--assume-unchanged", "a.txt"),
        writeFiles(path, { "a.txt": "edited" }),
      ],
    ],
    ["it is locked", (path, { git }) => git(path, "worktree", "lock", path)],
    ["could not be checked", (path) => rmSync(join(path, ".git"))],
  ])("keeps a worktree and says why: %s", async (reason, arrange) => {
    const project = await withWorktree();
    const { dir, path, branch, git, leave } = project;
    git(dir, "config", "status.showUntrackedFiles", "no");
    arrange(path, project);
    expect((await leave())?.kept).toEqual([expect.stringContaining(reason)]);
    expect(git(dir, "worktree", "list")).toContain(path);
    expect(git(dir, "branch", "--list", branch)).toContain(branch);
  });

  test("removes one whose work is merged, with its branch", async () => {
    const { dir, path, git, commit, merge } = await withWorktree();
    commit(path, { "n.txt": "n" });
    expect((await merge()).removed).toBe(true);
    expect(existsSync(path)).toBe(false);
    expect(git(dir, "branch", "--list", "crewline/*")).toBe("");
  });
});

test("a filter configured in a repository nested in a worktree never runs, and that worktree is kept", async () => {
  const { path, root, git, commit, merge, leave } = await withWorktree();
  const [nested, marker] = [join(path, "nested"), join(root, "escaped")];
  git(path, "init", "nested");
  commit(nested, { "x.txt": "x", ".gitattributes": "* filter=trap" });
  git(path, "add", "nested");
  git(path, "commit", "-m", "Nest");
  git(nested, "config", "filter.trap.clean", `touch ${marker}; cat`);
  writeFiles(path, { "nested/x.txt": "y", "work.txt": "work" });

  await expect(merge()).rejects.toThrow("would not travel with the commit: nested.");
  expect((await leave()).kept).toContain("submodules or repositories of their own: nested");
  expect(existsSync(marker)).toBe(false);
});
