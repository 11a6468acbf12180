import { execFile } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { createProject, ROOT } from "../../support/project.ts";

// These install from the npm registry, so they run outside the loopback-only namespace. They start no coding CLI.
vi.setConfig({ testTimeout: 900_000, hookTimeout: 900_000 });

const CURRENT_NODE = "26";
const scratch = realpathSync(mkdtempSync(join(tmpdir(), "crewline-packaging-")));
const repository = join(scratch, "repository");
const prebuilds = join(scratch, "prebuilds");
const nodes = { "Node 20": process.execPath, "a current Node": join(scratch, "node/node_modules/node/bin/node") };
const gitUrl = `git+file://${repository}`;

/** With the developer's own npm settings, which say how to reach the registry. */
async function run(program: string, args: string[], cwd: string, node = process.execPath) {
  const own = Object.entries(process.env).filter(
    ([name]) => !/^(npm_(package|lifecycle|config_(local_)?prefix)|NODE_ENV)/.test(name),
  );
  const path = (process.env.PATH ?? "").split(":").filter((folder) => !folder.endsWith("node_modules/.bin"));
  const env = {
    ...Object.fromEntries(own),
    PATH: [dirname(node), ...path].join(":"),
    // Where a global install goes.
    npm_config_prefix: cwd,
    npm_config_better_sqlite3_local_prebuilds: prebuilds,
  };
  return (await promisify(execFile)(program, args, { cwd, env })).stdout;
}

/** Offers the checkout's SQLite addon to better-sqlite3's installer, which would otherwise compile for minutes. */
async function offerAddon() {
  const sqlite = join(ROOT, "node_modules", "better-sqlite3");
  const { version } = JSON.parse(readFileSync(join(sqlite, "package.json"), "utf8"));
  const name = `better-sqlite3-v${version}-node-v${process.versions.modules}-${process.platform}-${process.arch}.tar.gz`;
  mkdirSync(prebuilds);
  await run("tar", ["-czf", join(prebuilds, name), "build/Release/better_sqlite3.node"], sqlite);
}

/** A repository of the tracked files as they are now, with nothing installed or built. */
async function copyCheckout() {
  const files = (await run("git", ["ls-files", "-z"], ROOT)).split("\0");
  for (const file of files.filter((name) => name && existsSync(join(ROOT, name))))
    cpSync(join(ROOT, file), join(repository, file));
  await run("git", ["init", "-q"], repository);
  await run("git", ["add", "."], repository);
  await run(
    "git",
    ["-c", "user.name=Tester", "-c", "user.email=tester@example.com", "commit", "-qm", "All"],
    repository,
  );
}

let firstStart: string;
let tarball: string;

beforeAll(async () => {
  await Promise.all([offerAddon(), copyCheckout()]);
  await run("npm", ["install", "--prefix", join(scratch, "node"), `node@${CURRENT_NODE}`], scratch);
  firstStart = await run("npm", ["start"], repository);
  const name = (await run("npm", ["pack", "--silent"], repository)).trim().split("\n").at(-1);
  tarball = join(repository, name ?? "");
});

afterAll(() => rmSync(scratch, { recursive: true, force: true }));

test("npm start on a fresh clone installs, builds and plays the demo", async () => {
  expect(firstStart).toMatch(/one commit for each task.*npm start -- install claude/s);
  expect(await run("npm", ["start", "--silent", "--", "--version"], repository)).toMatch(/^\d+\.\d+\.\d+\n$/);
});

const INSTALLS = {
  "npm pack": () => ["--global", tarball],
  "a git URL": () => [gitUrl],
  "a git URL, globally": () => ["--global", "--install-links", gitUrl],
};

test.for([
  ["npm pack", "Node 20"],
  ["npm pack", "a current Node"],
  ["a git URL", "a current Node"],
  ["a git URL, globally", "Node 20"],
] as const)("installed from %s, it runs a team on %s", async ([source, version]) => {
  const { root, dir, home } = createProject();
  const node = nodes[version];
  const prefix = join(root, "installed");
  mkdirSync(prefix);
  await run("npm", ["install", ...INSTALLS[source]()], prefix, node);
  const env = { HOME: home, PATH: `${prefix}/bin:${prefix}/node_modules/.bin:${dirname(node)}:/usr/bin:/bin` };
  const crewline = async (...args: string[]) => (await promisify(execFile)("crewline", args, { cwd: dir, env })).stdout;

  expect(await crewline("demo")).toContain("one commit for each task");
  await crewline("install", "claude", "codex", "gemini");
  await crewline("task", "create", "Ship it");
  const { checks } = JSON.parse(await crewline("doctor", "--json"));

  expect(checks.map(({ status }) => status)).toEqual(Array(7).fill("ok"));
  expect(checks[0].detail).toContain(node === process.execPath ? process.version : `v${CURRENT_NODE}.`);
  expect(JSON.parse(readFileSync(join(home, ".claude.json"), "utf8")).mcpServers.crewline.args[0]).toContain(prefix);
});

test("the global install from git that npm would break is refused with the way out", async () => {
  await expect(run("npm", ["install", "--global", gitUrl], createProject().root)).rejects.toThrow(
    "Add --install-links",
  );
});
