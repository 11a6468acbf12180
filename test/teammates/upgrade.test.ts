import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { Server } from "../../bench/server.ts";
import { installCopy } from "../support/installation.ts";
import { eventually } from "../support/project.ts";
import { createCrew, isAlive, parentOf } from "./crew.ts";

test("through an upgrade a server keeps working, a board says to restart it, and a new command replaces the supervisor once", async () => {
  const crew = await createCrew({ check_command: "true", check_sandbox: false });
  const folder = join(crew.root, "installed");
  const launcher = installCopy(folder);
  const options = { cwd: crew.dir, env: crew.env };
  const installed = (...args: string[]) => promisify(execFile)(process.execPath, [launcher, ...args], options);
  await installed("spawn", "alice", "--cli=agent", "--prompt=Hello");
  const old = parentOf((await crew.reaches("alice", "idle")).pid);
  const env = { ...crew.env, ...(await crew.invite("bob")).env };
  await installed("task", "create", "Mine", "--id=mine", "--assignee=bob");
  const server = new Server({ argv: [process.execPath, launcher, "mcp"], cwd: crew.dir, env });
  crew.onCleanup(() => server.stop());
  await server.initialize();
  const board = spawn(process.execPath, [launcher, "board", "--json", "--port=0", "--no-open"], options);
  crew.onCleanup(() => board.kill("SIGKILL"));
  const { url } = JSON.parse(String(await once(board.stdout, "data")));
  expect((await fetch(url)).status).toBe(200);

  // Completing a task runs code that this server has not needed so far.
  rmSync(join(folder, "dist"), { recursive: true });
  await server.call("claim_task", { task_id: "mine" });
  await server.call("claim_task", { task_id: "mine", status: "completed", note: "Done" });
  expect((await crew.json(["task", "list"])).tasks).toContainEqual(expect.objectContaining({ status: "completed" }));

  // A command of an installation that is older than the supervisor leaves it alone.
  await crew.ok(["send", "alice", "Before"]);
  await crew.reaches("alice", "idle");
  expect(isAlive(old)).toBe(true);

  installCopy(folder);
  expect(await (await fetch(url)).text()).toContain("Crewline was upgraded while this process ran. Restart it.");
  await installed("task", "create", "Any write", "--assignee=user");
  await eventually(() => expect(isAlive(old)).toBe(false));
  await installed("send", "alice", "After");
  const replacement = parentOf((await crew.reaches("alice", "idle")).pid);
  await installed("send", "alice", "Again");
  expect(parentOf((await crew.reaches("alice", "idle")).pid)).toBe(replacement);
  expect(
    crew
      .prompts("alice")
      .join()
      .match(/Before|After|Again/g),
  ).toEqual(["Before", "After", "Again"]);
});
