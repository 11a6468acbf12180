import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { type CommandResult, runCommand } from "../../process/command.ts";
import type { Confinement } from "../../process/sandbox/index.ts";
import { Refusal } from "../../team/refusal.ts";
import type { Settings } from "../../team/settings.ts";
import type { Checkout } from "../checkout.ts";
import { portVariable } from "../warm/index.ts";

interface CheckJob {
  prefix: string;
  settings: Pick<Settings, "check_command" | "check_timeout_s">;
  confinement?: Confinement;
  /** Gives the checkout its dependencies. */
  warm(): Promise<unknown>;
  signal?: AbortSignal;
}

/** Runs the team's check in a clean checkout, on whichever host that is. */
export async function runCheckIn(checkout: Checkout, job: CheckJob): Promise<CommandResult> {
  const { prefix, settings, confinement, signal } = job;
  try {
    await job.warm();
  } catch (error) {
    if (!(error instanceof Refusal) || error.code !== "TEAM_SETUP_FAILED") throw error;
    return { failure: "could not be set up", output: error.message };
  }
  const cwd = join(checkout.root, prefix);
  await mkdir(cwd, { recursive: true });
  const { check_command: command, check_timeout_s: seconds } = settings;
  return runCommand({ command, cwd, seconds, confinement, env: portVariable(checkout), signal });
}
