import { existsSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { TeamJournal } from "../../journal/team-journal.ts";
import { type Confinement, confinementFor } from "../../process/sandbox/index.ts";
import { withFileLock } from "../../system/file-locks.ts";
import { notify } from "../../team/mail/rules.ts";
import { SYSTEM, USER } from "../../team/roster/state.ts";
import type { Checkout } from "../checkout.ts";
import { copyIncludes } from "./includes.ts";
import { cloneNodeModules } from "./node-modules.ts";
import { readWarmRecord } from "./record.ts";
import { type SetUpSettings, setUp } from "./set-up.ts";

export { portOf, portVariable } from "./ports.ts";

/** The person is asked once, however many worktrees meet the new lockfile. */
async function askForSetUp(team: TeamJournal, folder: string): Promise<void> {
  const asked = join(folder, `${team.name}.asked-for-setup`);
  if (existsSync(asked)) return;
  await team.write(SYSTEM, (draft) => notify(draft, [USER], { kind: "setup", content: draft.words.setupWanted }));
  writeFileSync(asked, "");
}

/** `warmUp` for a caller that has the worktree to itself. Resolves to false if the dependencies no longer fit. */
export async function provision(
  project: Checkout,
  worktree: Checkout,
  settings: SetUpSettings,
  confinement: Confinement | undefined,
  signal?: AbortSignal,
): Promise<boolean> {
  await copyIncludes(project, worktree);
  if (!settings.setup_command) return cloneNodeModules(project, worktree, settings.setup_timeout_s, signal);
  await setUp(project, worktree, settings, confinement, signal);
  return true;
}

/** Gives a worktree what git does not: local files and dependencies. Only what is due is done. */
export async function warmUp(
  team: TeamJournal,
  project: Checkout,
  worktree: Checkout,
  signal?: AbortSignal,
): Promise<void> {
  const folder = join(project.commonDirectory, "crewline");
  await withFileLock(folder, `warm-${basename(worktree.gitDirectory)}`, async () => {
    const settings = await team.read(({ state }) => state.settings);
    const confinement = await confinementFor(team, settings, worktree.root);
    if (!(await provision(project, worktree, settings, confinement, signal))) await askForSetUp(team, folder);
  });
}

/** The files and folders, from the root, that were copied in or that the set-up made. They are nobody's work. */
export function broughtIn(worktree: Checkout): string[] {
  const { copied, cloned, made } = readWarmRecord(worktree);
  return [...new Set([...[...copied, ...cloned].map(({ path }) => path), ...made])];
}
