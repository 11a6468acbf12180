// A hand-in that fails its check is refused, and a refusal writes no event. So the check's output is kept in a file.
import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { TeamJournal } from "../../journal/team-journal.ts";
import type { CommandResult } from "../../process/command.ts";
import { Secrets } from "../../process/secrets.ts";
import { replaceFile } from "../../system/files.ts";
import { type Checkout, openCheckout } from "../checkout.ts";
import type { Site } from "./site.ts";

export interface LastCheck extends CommandResult {
  time: string;
}

/** It is beside the worktrees' records, and goes with them. The id is hashed because file names may ignore case. */
function pathOf({ commonDirectory }: Checkout, team: TeamJournal, taskId: string): string {
  const name = createHash("sha256").update(taskId).digest("hex");
  return join(commonDirectory, "crewline", "worktrees", team.name, `${name}.check`);
}

export async function keepLastCheck({ team, project }: Site, taskId: string, result: CommandResult): Promise<void> {
  const kinds = await team.peek(({ state }) => Object.values(state.settings.clis));
  const credentials = kinds.flatMap(({ env_from = {} }) => Object.entries(env_from).flat());
  const output = new Secrets(process.env, credentials).shown(result.output);
  const check: LastCheck = { time: new Date().toISOString(), failure: result.failure, output };
  replaceFile(pathOf(project, team, taskId), JSON.stringify(check));
}

/** Undefined if the task's work was never checked in a repository that is on this host. */
export async function readLastCheck(team: TeamJournal, taskId: string): Promise<LastCheck | undefined> {
  const folders = await team.peek(({ state }) => state.landing.branches.map(({ project }) => project));
  const projects = await Promise.all(folders.filter(existsSync).map(openCheckout));
  const paths = projects.map((project) => pathOf(project, team, taskId)).filter(existsSync);
  const checks = paths.map((path): LastCheck => JSON.parse(readFileSync(path, "utf8")));
  return checks.sort((a, b) => a.time.localeCompare(b.time)).at(-1);
}
