import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { expect, onTestFinished } from "vitest";
import { BIN, eventually } from "../../support/project.ts";
import { CliSandbox } from "../support/cli-sandbox.ts";

/** A project in which `crewline` has the real CLIs, and they a scripted model. */
export async function createSandbox() {
  const sandbox = await CliSandbox.create();
  const runs: ReturnType<typeof start>[] = [];
  onTestFinished(async () => {
    for (const { child } of runs) child.kill("SIGTERM");
    await Promise.all(runs.map(({ done }) => done));
    await sandbox.dispose();
  });

  function start(...args: string[]) {
    const child = spawn(process.execPath, [BIN, ...args], { cwd: sandbox.project, env: sandbox.env });
    const output = { stdout: "", stderr: "" };
    for (const stream of ["stdout", "stderr"] as const) child[stream].on("data", (text) => (output[stream] += text));
    const running = { child, done: once(child, "close").then(([code]) => ({ code, ...output })) };
    runs.push(running);
    return running;
  }

  async function json(...args: string[]) {
    const { code, stdout, stderr } = await start("--json", ...args).done;
    expect({ code, stderr }).toMatchObject({ code: 0 });
    return JSON.parse(stdout);
  }

  function isOurs(pid: string) {
    try {
      return readFileSync(`/proc/${pid}/environ`, "utf8").includes(`HOME=${sandbox.home}\0`);
    } catch {
      return false;
    }
  }

  return {
    sandbox,
    model: sandbox.model,
    start,
    json,
    /** Every process that has this sandbox's home. */
    processes: () => readdirSync("/proc").filter((name) => /^\d+$/.test(name) && isOurs(name)),
    request: () =>
      eventually(async () => {
        const { requests } = await json("status");
        expect(requests).toHaveLength(1);
        return requests[0];
      }, 110_000),
  };
}
