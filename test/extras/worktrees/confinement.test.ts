import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test, vi } from "vitest";
import { runCommand } from "../../../src/process/command.ts";
import { confinementFor } from "../../../src/process/sandbox/index.ts";
import { DEFAULT_SETTINGS } from "../../../src/team/settings.ts";
import { createProject, ROOT } from "../../support/project.ts";
import { withFirstCommit, writeFiles } from "../../worktrees/repository.ts";
import { createWorktreeCrew } from "../../worktrees/team.ts";
import { startPostgres } from "../remote/postgres.ts";

const HUSKY = fileURLToPath(new URL("../node_modules/husky", import.meta.url));

async function confinedProject() {
  const project = createProject();
  const { git, commit } = withFirstCommit(project);
  await project.ok(["init"]);
  for (const name of Object.keys(process.env)) vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries(project.env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  const worktree = join(project.home, "worktree");
  git(project.dir, "worktree", "add", "--detach", worktree);
  const inside = async (cwd, command, settings = {}, journal = project.journal) => {
    const confinement = await confinementFor({ journal }, { ...DEFAULT_SETTINGS, ...settings }, cwd);
    return runCommand({ command, cwd, seconds: 60, confinement });
  };
  return { ...project, git, commit, worktree, inside };
}

test.for(["worktree", "dir"])("a command in the %s reads git, and writes only where it may", async (place) => {
  const project = await confinedProject();
  const { home, dir, journal, git, inside } = project;
  const cwd = project[place];
  const allowed = [
    "git status --short && git log -1 && git diff --exit-code && git describe --always --dirty",
    "touch new ~/.npm/new ~/.cache/new && rm $(mktemp)",
  ];
  for (const command of allowed) expect((await inside(cwd, command)).failure, command).toBeUndefined();
  const refused = [
    `cat ${journal}`,
    "touch ~/.bashrc",
    "git branch other",
    place === "dir" ? `touch ${project.worktree}/a.txt` : `touch ${dir}/a.txt`,
    place === "dir" ? "mv .git elsewhere" : "echo > .git",
  ];
  for (const command of refused)
    expect((await inside(cwd, command)).output, command).toMatch(/check_writable.*check_sandbox=false/);

  await inside(cwd, `git config core.editor mine; touch ${dir}/.git/hooks/pre-commit ~/.npm/_npx/new`);
  expect(git(dir, "config", "--list")).not.toContain("mine");
  expect([join(dir, ".git/hooks/pre-commit"), join(home, ".npm/_npx/new")].filter(existsSync)).toEqual([]);

  mkdirSync(join(home, "data"));
  expect(await inside(cwd, "touch ~/data/new", { check_writable: ["~/data"] })).toEqual({ output: "" });
  expect(await inside(cwd, "touch ~/new; exit 2", { check_sandbox: false })).toEqual({
    failure: "exited with 2",
    output: "",
  });
  expect([join(home, "data/new"), join(home, "new")].every(existsSync)).toBe(true);
});

test("a journal outside the repository is hidden too, as is the password of one in PostgreSQL", async () => {
  const { root, home, worktree, inside, ok } = await confinedProject();
  const journal = join(root, "team.db");
  await ok(["init"], { env: { CREWLINE_JOURNAL: journal } });
  expect((await inside(worktree, `cat ${journal}`, {}, journal)).failure).toBe("exited with 1");
  writeFiles(home, { ".pgpass": "hunter2" });
  vi.stubEnv("PGPASSWORD", "hunter2");
  const show = "cat ~/.pgpass; echo $PGPASSWORD";
  expect((await inside(worktree, show, {}, "postgres://team@localhost/team")).output).not.toContain("hunter2");
  expect((await inside(worktree, show)).output).toBe("hunter2hunter2");
});

test("npm ci with Husky passes, and leaves the person's git as it was", { timeout: 120_000 }, async () => {
  const { dir, env, worktree, inside } = await confinedProject();
  const npm = (...args) => execFileSync("npm", [...args, "--offline"], { cwd: worktree, env, encoding: "utf8" }).trim();
  const scripts = { prepare: "husky && git config core.hooksPath" };
  const devDependencies = { husky: `file:${npm("pack", "--silent", "--ignore-scripts", HUSKY)}` };
  writeFiles(worktree, { "package.json": JSON.stringify({ scripts, devDependencies }) });
  npm("install", "--package-lock-only", "--ignore-scripts");
  const gitSetUp = () => [readFileSync(join(dir, ".git/config"), "utf8"), readdirSync(join(dir, ".git/hooks"))];
  const before = gitSetUp();
  expect(await inside(worktree, "npm ci --offline")).toEqual({ output: expect.stringContaining(".husky/_") });
  expect(existsSync(join(worktree, ".husky/_/pre-commit"))).toBe(true);
  expect(gitSetUp()).toEqual(before);
});

test("tests reach servers on this host, by port and by socket, and keep a database of their own", async () => {
  const { root, home, worktree, inside } = await confinedProject();
  const sockets = [join(root, ".s.PGSQL.5432"), join(home, "mysql.sock")];
  const servers = [{ host: "127.0.0.1", port: 0 }, ...sockets.map((path) => ({ path }))].map((at) =>
    createServer((_request, response) => response.end()).listen(at),
  );
  for (const server of servers) onTestFinished(() => void server.close());
  await Promise.all(servers.map((server) => once(server, "listening")));
  const targets = [
    { host: "127.0.0.1", port: servers[0].address().port },
    ...sockets.map((socketPath) => ({ socketPath })),
  ];
  const script = `const db = new (require(${JSON.stringify(join(ROOT, "node_modules/better-sqlite3"))}))("test.db");
    db.exec("PRAGMA journal_mode = WAL; CREATE TABLE t (a)");
    for (const target of ${JSON.stringify(targets)}) http.get({ ...target, agent: false }, (got) => console.log(got.resume().statusCode));`;
  expect(await inside(worktree, ["node", "-e", script])).toEqual({ output: "200\n200\n200" });
});

test("a test can use the PostgreSQL server on this host", async () => {
  const postgres = await startPostgres();
  onTestFinished(postgres.stop);
  const { worktree, inside } = await confinedProject();
  const query = "CREATE TABLE t AS SELECT 42; TABLE t";
  expect(await inside(worktree, ["psql", postgres.url, "-qAtc", query])).toEqual({ output: "42" });
});

test("a worktree can fetch its own submodules", async () => {
  const { root, dir, git, commit, worktree, inside } = await confinedProject();
  git(root, "clone", dir, "library");
  git(dir, "-c", "protocol.file.allow=always", "submodule", "add", join(root, "library"));
  git(worktree, "checkout", commit(dir, { "b.txt": "b" }));
  const update = "git -c protocol.file.allow=always submodule --quiet update --init && cat library/a.txt";
  expect(await inside(worktree, update)).toEqual({ output: "a" });
});

test("a teammate's check, set-up and commit-msg hook all run confined", async () => {
  const touching = (name) => `touch ~/${name} 2>/dev/null; echo ran >> ~/.cache/${name}`;
  const project = await createWorktreeCrew({ setup_command: touching("setup"), check_command: touching("check") });
  writeFileSync(join(project.dir, ".git/hooks/commit-msg"), `#!/bin/sh\n${touching("hook")}`, { mode: 0o755 });
  await project.addTasks("a");
  await (await project.spawn("alice", "!hang")).does("a", { "b.txt": "b" });
  const madeIn = (folder) => ["setup", "check", "hook"].filter((name) => existsSync(join(project.home, folder, name)));
  expect([madeIn(".cache"), madeIn(".")]).toEqual([["setup", "check", "hook"], []]);
  expect(await project.ok(["doctor"])).toMatch(/^ok +Sandbox .*are confined/m);
});
