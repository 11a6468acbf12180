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
const gitUrl = `git+file://${repository}`;

/** Each folder's `node` and `npm` go first on the PATH. npm 12 does not run on Node 20. */
const TOOLS = {
  "Node 20 with npm 10": ["npm@10"],
  "Node 20 with npm 11": ["npm@11"],
  "a current Node with npm 12": ["npm@12", `node@${CURRENT_NODE}`, "better-sqlite3@13"],
};
type Tools = keyof typeof TOOLS;
const folderOf = (tools: Tools) => join(scratch, tools.replaceAll(" ", "-"));
const pathOf = (tools: Tools) => `${folderOf(tools)}/node_modules/.bin:${dirname(process.execPath)}`;

/** With the developer's own npm settings, which say how to reach the registry. */
async function run(program: string, args: string[], cwd: string, tools: Tools = "Node 20 with npm 11", prefix = cwd) {
  const own = Object.entries(process.env).filter(
    ([name]) => !/^(npm_(package|lifecycle|config_(local_)?prefix)|NODE_ENV)/.test(name),
  );
  const path = (process.env.PATH ?? "").split(":").filter((folder) => !folder.endsWith("node_modules/.bin"));
  const env = {
    ...Object.fromEntries(own),
    PATH: [pathOf(tools), ...path].join(":"),
    // Where a global install goes.
    npm_config_prefix: prefix,
    npm_config_better_sqlite3_local_prebuilds: prebuilds,
  };
  return (await promisify(execFile)(program, args, { cwd, env, maxBuffer: Infinity })).stdout;
}

/** Offers an addon to the installer of better-sqlite3 12, which would otherwise compile one for minutes. */
async function offerAddon(addon: string, tools: Tools) {
  const { version } = JSON.parse(readFileSync(join(ROOT, "node_modules/better-sqlite3/package.json"), "utf8"));
  const abi = (await run("node", ["-p", "process.versions.modules"], scratch, tools)).trim();
  const name = `better-sqlite3-v${version}-node-v${abi}-${process.platform}-${process.arch}.tar.gz`;
  cpSync(addon, join(prebuilds, "build/Release/better_sqlite3.node"));
  await run("tar", ["-czf", name, "build/Release/better_sqlite3.node"], prebuilds);
}

async function installTools() {
  for (const [tools, packages] of Object.entries(TOOLS)) {
    await run("npm", ["install", "--prefix", folderOf(tools as Tools), ...packages], scratch);
  }
  await offerAddon(join(ROOT, "node_modules/better-sqlite3/build/Release/better_sqlite3.node"), "Node 20 with npm 11");
  // To build from git, npm installs the locked better-sqlite3 in a clone, where nothing uses it. Any addon that loads will do.
  const current = "a current Node with npm 12";
  const prebuilt = `node_modules/better-sqlite3/prebuilds/${process.platform}-${process.arch}.node`;
  await offerAddon(join(folderOf(current), prebuilt), current);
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

/** A clone has the locked better-sqlite3, and the only ready-made addon for that is this checkout's, for Node 20. */
const IN_A_CLONE = "Node 20 with npm 10";
let firstStart: string;
let tarball: string;

beforeAll(async () => {
  await Promise.all([installTools(), copyCheckout()]);
  firstStart = await run("npm", ["start"], repository, IN_A_CLONE);
  const name = (await run("npm", ["pack", "--silent"], repository)).trim().split("\n").at(-1);
  tarball = join(repository, name ?? "");
});

afterAll(() => rmSync(scratch, { recursive: true, force: true }));

test("in a fresh clone, npm start installs, builds and plays the demo, and npm link gives the command", async () => {
  expect(firstStart).toMatch(/one commit for each task.*npm start -- install claude/s);
  expect(await run("npm", ["start", "--silent", "--", "--version"], repository)).toMatch(/^\d+\.\d+\.\d+\n$/);

  const { root, dir, home } = createProject();
  await run("npm", ["link"], repository, IN_A_CLONE, root);
  const env = { HOME: home, PATH: `${root}/bin:${pathOf(IN_A_CLONE)}:/usr/bin:/bin` };
  const { stdout } = await promisify(execFile)("crewline", ["task", "create", "Ship it"], { cwd: dir, env });
  expect(stdout).toBe("Created task-1.\n");
});

/** As docs/setup.md gives them. */
const INSTALLS = {
  "npm pack": () => ["--global", tarball],
  "a git URL": () => ["--allow-git=all", gitUrl],
  "a git URL, globally": () => ["--global", "--install-links", "--allow-git=all", gitUrl],
};

test.for([
  ["npm pack", "Node 20 with npm 11"],
  ["npm pack", "a current Node with npm 12"],
  ["a git URL", "a current Node with npm 12"],
  ["a git URL, globally", "Node 20 with npm 10"],
  ["a git URL, globally", "a current Node with npm 12"],
] as const)("installed from %s, it runs a team on %s", async ([source, tools]) => {
  const { root, dir, home } = createProject();
  const prefix = join(root, "installed");
  mkdirSync(prefix);
  await run("npm", ["install", ...INSTALLS[source]()], prefix, tools);
  const env = { HOME: home, PATH: `${prefix}/bin:${prefix}/node_modules/.bin:${pathOf(tools)}:/usr/bin:/bin` };
  const crewline = async (...args: string[]) => (await promisify(execFile)("crewline", args, { cwd: dir, env })).stdout;

  expect(await crewline("demo")).toContain("one commit for each task");
  await crewline("install", "claude", "codex", "gemini");
  await crewline("task", "create", "Ship it");
  const { checks } = JSON.parse(await crewline("doctor", "--json"));

  expect(checks.map(({ status }) => status)).toEqual(Array(8).fill("ok"));
  expect(checks[0].detail).toContain(tools.startsWith("Node 20") ? process.version : `v${CURRENT_NODE}.`);
  expect(JSON.parse(readFileSync(join(home, ".claude.json"), "utf8")).mcpServers.crewline.args[0]).toContain(prefix);
});

test("an install that left SQLite's addon out says how to build it, and that works", async () => {
  const { root, dir, home } = createProject();
  await run("npm", ["install", "--global", "--ignore-scripts", tarball], root);
  const options = { cwd: dir, env: { HOME: home, PATH: `${root}/bin:${dirname(process.execPath)}:/usr/bin:/bin` } };
  const create = () => promisify(execFile)("crewline", ["task", "create", "Ship it"], options);

  const { stderr } = await create().catch((error) => error);

  const [, folder] = /^TEAM_ADDON_MISSING: .* Run `npm rebuild better-sqlite3` in (\S+), .*\n$/.exec(stderr) ?? [];
  await run("npm", ["rebuild", "better-sqlite3"], folder ?? expect.unreachable(stderr));
  expect((await create()).stdout).toBe("Created task-1.\n");
});

test("the global install from git that npm would break is refused with the way out", async () => {
  await expect(run("npm", ["install", "--global", gitUrl], createProject().root)).rejects.toThrow(
    "Add --install-links",
  );
});
