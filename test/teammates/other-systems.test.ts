import { execFileSync } from "node:child_process";
import { chmodSync, copyFileSync, existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { driver as codex } from "../../src/agents/drivers/codex.ts";
import { put } from "../setup/home.ts";
import { BIN, createProject, eventually } from "../support/project.ts";
import { converse } from "./converse.ts";
import { createCrew, isAlive } from "./crew.ts";

// Stand-ins for what macOS and Windows do differently. They run on this system.

/** macOS's ps, where -E shows no environment for a program that Apple has signed. It notes each whole listing. */
const PS = `#!/bin/sh
case $1 in
  -Eww) shift; exec /bin/ps -ww "$@" ;;
  -A) /bin/ps "$@"; echo >> "$0.listings" ;;
esac
`;

test("on macOS, a shell that has lost its parent and hides its environment ends with its teammate", async () => {
  const { root } = createProject({ git: false });
  // Like a coding CLI, it runs a command in a session of its own. It then exits when it is told to.
  const cli = `const { pid } = require("child_process").spawn("/bin/sh", ["-c", "sleep 300; :"], { detached: true, stdio: "ignore" });
    const fs = require("fs");
    fs.writeFileSync("${root}/pid", String(pid));
    setInterval(() => fs.existsSync("${root}/exit") && process.exit(), 20);`;
  const crew = await createCrew({}, { leaver: { command: process.execPath, args: ["-e", cli] } });
  chmodSync(put(root, "ps", PS), 0o755);
  // Every system but Linux is read through ps. As "darwin", the journal would look for folders that only a Mac has.
  const preload = 'Object.defineProperty(process, "platform", { value: "freebsd" });';
  Object.assign(crew.env, { PATH: `${root}:${crew.env.PATH}`, NODE_OPTIONS: `-r ${put(root, "mac.cjs", preload)}` });
  const read = (name: string) => (existsSync(join(root, name)) ? readFileSync(join(root, name), "utf8") : "");

  await crew.ok(["spawn", "alice", "--cli=leaver", "--prompt=Begin"]);
  await eventually(() => expect(read("pid")).not.toBe(""));
  const listings = read("ps.listings").length;
  await eventually(() => expect(read("ps.listings").length).toBeGreaterThan(listings + 1));
  put(root, "exit", "");
  await crew.reaches("alice", "idle");
  const shell = Number(read("pid"));
  crew.onCleanup(() => isAlive(shell) && process.kill(-shell, "SIGKILL"));
  await crew.ok(["stop"]);

  expect(isAlive(shell)).toBe(false);
});

test("a registration names Homebrew's Node by the link that outlasts an upgrade", () => {
  const { root, dir, home, env } = createProject();
  for (const folder of ["Cellar/node@22/22.1.0/bin", "opt"]) mkdirSync(join(root, folder), { recursive: true });
  copyFileSync(process.execPath, join(root, "Cellar/node@22/22.1.0/bin/node"));
  symlinkSync("../Cellar/node@22/22.1.0", join(root, "opt/node@22"));
  const node = join(root, "opt/node@22/bin/node");

  execFileSync(node, [BIN, "install", "claude"], { cwd: dir, env });

  expect(JSON.parse(readFileSync(join(home, ".claude.json"), "utf8")).mcpServers.crewline.command).toBe(node);
});

test("on Windows, Codex starts only once its sandbox is set up", async () => {
  const initialize = { platformFamily: "windows", platformOs: "windows" };
  const start = (status: string) =>
    converse(codex, { results: { initialize, "windowsSandbox/readiness": { status } } });

  await expect(start("notConfigured")).rejects.toThrow("Windows sandbox is not ready");
  expect((await start("ready")).received).toContainEqual(expect.objectContaining({ method: "thread/start" }));
});
