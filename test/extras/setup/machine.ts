import { execFile } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { onTestFinished } from "vitest";
import { BIN } from "../../support/project.ts";
import { CliSandbox } from "../support/cli-sandbox.ts";
import type { Vendor } from "../support/steps.ts";

type Env = Record<string, string>;

/** One prompt, with no flag that approves or configures anything. */
const HEADLESS = { claude: ["-p"], codex: ["exec"], gemini: ["-p"] };

/** A user's machine: the three real CLIs, and `crewline` on the PATH as npm links it. */
export async function createMachine() {
  const sandbox = await CliSandbox.create();
  const stopped = new AbortController();
  onTestFinished(async () => {
    stopped.abort();
    await sandbox.dispose();
  });
  symlinkSync(BIN, join(sandbox.bin, "crewline"));

  async function run(program: string, args: string[], env: Env = {}) {
    const options = { cwd: sandbox.project, env: { ...sandbox.env, ...env }, signal: stopped.signal };
    const running = promisify(execFile)(program, args, options);
    running.child.stdin?.end();
    return (await running).stdout;
  }

  return {
    sandbox,
    run,
    crewline: (...args: string[]) => run("crewline", args),
    json: async (...args: string[]) => JSON.parse(await run("crewline", ["--json", ...args])),
    prompt: (vendor: Vendor, text: string, env?: Env) => run(vendor, [...HEADLESS[vendor], text], env),
  };
}
