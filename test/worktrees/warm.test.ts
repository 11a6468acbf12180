import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { TeamJournal } from "../../src/journal/team-journal.ts";
import { configure } from "../../src/team/configure.ts";
import { openCheckout } from "../../src/worktrees/checkout.ts";
import { broughtIn, portOf, warmUp } from "../../src/worktrees/warm/index.ts";
import { createProject, eventually } from "../support/project.ts";
import { withFirstCommit, writeFiles } from "./repository.ts";
import { createWorktreeCrew } from "./team.ts";

async function repositoryOf(files) {
  const project = createProject();
  vi.stubEnv("HOME", project.home);
  onTestFinished(() => void vi.unstubAllEnvs());
  const { git, commit } = withFirstCommit(project, files);
  const team = await TeamJournal.open(project.journal, "main");
  project.onCleanup(() => team.close());
  const set = (settings) => team.write("user", (draft) => configure(draft, settings));
  await set({});
  const checkout = await openCheckout(project.dir);
  async function addWorktree(name) {
    const root = join(project.root, name);
    git(project.dir, "worktree", "add", "--detach", root);
    const worktree = await openCheckout(root);
    return {
      ...worktree,
      warm: (signal?) => warmUp(team, checkout, worktree, signal),
      read: (path) => readFileSync(join(root, path), "utf8"),
    };
  }
  return { ...project, git, commit, set, addWorktree };
}

test("ignored files that .worktreeinclude names are copied, and follow the original until they are edited", async () => {
  const { dir, root, git, addWorktree } = await repositoryOf({
    ".gitignore": ".env*\n*.log\nenv/\nnode_modules/\nlocal/\n",
    ".worktreeinclude": "\uFEFF# Local files\r\n.env*\r\n!.env.production\r\nenv/\r\nlocal/\r\nnotes.txt\r\n",
    "api/a.txt": "a",
  });
  const copied = [".env", ".env.test", "CLAUDE.local.md", "api/.env", "local/[密 钥].pem", "new/.env"];
  const left = [".env.production", "notes.txt", "a.log", "new/a.txt", "env/pyvenv.cfg", "new/node_modules/a/.env"];
  writeFiles(dir, Object.fromEntries([...copied, ...left].map((path) => [path, "first"])));
  const worktree = await addWorktree("one");
  await worktree.warm();
  expect(broughtIn(worktree).sort()).toEqual(copied);
  expect([...copied, ...left].filter((path) => existsSync(join(worktree.root, path)))).toEqual(copied);

  writeFiles(worktree.root, { ".env.test": "the teammate's" });
  writeFiles(dir, { ".env": "second", ".env.test": "second", ".env.new": "second", "local/more": "second" });
  rmSync(join(dir, "api/.env"));
  rmSync(join(worktree.root, "local"), { recursive: true });
  mkdirSync(join(root, "outside"));
  symlinkSync(join(root, "outside"), join(worktree.root, "local"));
  await worktree.warm();
  expect([".env", ".env.test", ".env.new"].map(worktree.read)).toEqual(["second", "the teammate's", "second"]);
  expect(existsSync(join(worktree.root, "api/.env"))).toBe(false);
  expect(readdirSync(join(root, "outside"))).toEqual([]);
  expect(git(worktree.root, "diff")).toBe("");

  for (const saved of [Buffer.from("\uFEFF.env\r\n", "utf16le"), ".env\rlocal/\r"]) {
    writeFileSync(join(dir, ".worktreeinclude"), saved);
    await expect(worktree.warm()).rejects.toThrow("Save it as UTF-8");
  }
});

test("node_modules are copies that lead to the worktree's own packages, and a new lockfile is reported once", async () => {
  const { dir, commit, log, addWorktree } = await repositoryOf({ "package-lock.json": "1", "lib/package.json": "{}" });
  writeFiles(dir, { "node_modules/a/index.js": "1", "node_modules/.package-lock.json": "1", "lib/node_modules/b": "" });
  symlinkSync("../lib", join(dir, "node_modules/relative"));
  symlinkSync(join(dir, "lib"), join(dir, "node_modules/absolute"));
  const [one, two] = [await addWorktree("one"), await addWorktree("two")];
  await expect(one.warm(AbortSignal.abort())).rejects.toThrow();
  await Promise.all([one.warm(), one.warm(), two.warm()]);
  expect(broughtIn(one)).toEqual(["node_modules", "lib/node_modules"]);
  expect(lstatSync(join(one.root, "node_modules/a/index.js")).nlink).toBe(1);
  for (const link of ["relative", "absolute"])
    expect(realpathSync(join(one.root, "node_modules", link))).toBe(join(one.root, "lib"));
  const asked = async () => (await log()).filter(({ kind }) => kind === "setup");
  expect(await asked()).toEqual([]);

  for (const each of [one, two, one]) {
    writeFiles(each.root, { "package-lock.json": "2" });
    await each.warm();
  }
  expect(await asked()).toMatchObject([{ to: ["user"], content: expect.stringContaining("setup_command") }]);
  commit(dir, { "package-lock.json": "2" });
  writeFiles(dir, { "node_modules/a/index.js": "2", "node_modules/.package-lock.json": "22" });
  await one.warm();
  expect(one.read("node_modules/a/index.js")).toBe("2");
});

test("the set-up runs when it is due, and neither what it makes nor what it rewrites counts as work", async () => {
  const script = `echo $CREWLINE_PORT >> runs.log; echo rewritten > api/uv.lock; mkdir -p node_modules/a gen
    touch node_modules/a/b gen/types.ts
    if [ -e hang ]; then touch hanging.log; sleep 100; fi
    if [ -e broken ]; then echo no such package; exit 3; fi`;
  const { git, commit, set, addWorktree } = await repositoryOf({ ".gitignore": "*.log", "api/uv.lock": "1", script });
  await set({ setup_command: "sh script" });
  const worktree = await addWorktree("one");
  const runsAfterWarming = async () => {
    await worktree.warm();
    return worktree.read("runs.log").trim().split("\n");
  };
  writeFiles(worktree.root, { "mine.txt": "" });
  await worktree.warm();
  expect(await runsAfterWarming()).toEqual([String(portOf(worktree))]);
  expect(broughtIn(worktree).sort()).toEqual(["gen/types.ts", "node_modules", "runs.log"]);
  expect(git(worktree.root, "diff")).toBe("");

  commit(worktree.root, { "api/uv.lock": "2" });
  expect(await runsAfterWarming()).toHaveLength(2);
  rmSync(join(worktree.root, "node_modules"), { recursive: true });
  expect(await runsAfterWarming()).toHaveLength(3);

  await set({ setup_command: "sh ./script" });
  writeFiles(worktree.root, { broken: "" });
  await expect(worktree.warm()).rejects.toThrow(/^TEAM_SETUP_FAILED: .*exited with 3.*\nno such package/);
  rmSync(join(worktree.root, "broken"));
  writeFiles(worktree.root, { hang: "" });
  const cancel = new AbortController();
  const cancelled = expect(worktree.warm(cancel.signal)).rejects.toThrow();
  await eventually(() => worktree.read("hanging.log"));
  cancel.abort();
  await cancelled;
  rmSync(join(worktree.root, "hang"));
  await set({ setup_command: "sh script" });
  expect(await runsAfterWarming()).toHaveLength(6);
  expect(broughtIn(worktree)).not.toContain("mine.txt");
});

test("each of many worktrees keeps ten ports of its own", () => {
  const commonDirectory = join(createProject({ git: false }).dir, ".git");
  const worktrees = Array.from({ length: 150 }, (_, index) => {
    const gitDirectory = join(commonDirectory, "worktrees", String(index));
    mkdirSync(gitDirectory, { recursive: true });
    return { root: "", prefix: "", gitDirectory, commonDirectory };
  });
  const ports = worktrees.map(portOf);
  expect(new Set(ports.map((port) => Math.floor(port / 10))).size).toBe(150);
  expect(ports.filter((port) => port % 10 !== 0)).toEqual([]);
  expect(worktrees.map(portOf)).toEqual(ports);
});

test("a teammate starts in a worktree that is set up, or not at all, and none of that is committed", async () => {
  const settings = { setup_command: "cat .env > made.txt", check_command: 'test -s made.txt -a -n "$CREWLINE_PORT"' };
  const project = await createWorktreeCrew(settings, {}, { ".gitignore": ".env\n", ".worktreeinclude": ".env\n" });
  const failed = await project.run(["spawn", "bob", "--cli=agent", "--isolation=worktree"]);
  expect(failed).toMatchObject({ code: 1, stderr: expect.stringMatching(/set-up command.*cat: .env/s) });
  expect(project.transcript("bob", "opened")).toEqual([]);

  writeFiles(project.dir, { ".env": "KEY=1" });
  await project.addTasks("a");
  const alice = await project.spawn("alice", "!hang");
  expect(project.transcript("alice", "prompt")[0].files).toEqual(expect.arrayContaining([".env", "made.txt"]));
  expect(project.transcript("alice", "opened")[0].env.CREWLINE_PORT).toMatch(/^\d+0$/);
  await alice.does("a", { "a.txt": "a" });
  expect(project.pathsEver(await project.tip())).toEqual([".gitignore", ".worktreeinclude", "a.txt"]);
});
