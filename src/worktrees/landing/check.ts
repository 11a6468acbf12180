import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { startReaper } from "../../process/reaper.ts";
import { confinementFor } from "../../process/sandbox/index.ts";
import { replaceFile } from "../../system/files.ts";
import { reportFailingTip } from "../../team/landing/rules.ts";
import { Refusal } from "../../team/refusal.ts";
import { SYSTEM } from "../../team/roster/state.ts";
import type { Settings } from "../../team/settings.ts";
import type { Delta } from "../commits.ts";
import { treeOf } from "../git.ts";
import { checkThere } from "../remote/near.ts";
import { checkOutClean, withCheckFolder } from "../scratch.ts";
import { warmUp } from "../warm/index.ts";
import { runCheckIn } from "./run-check.ts";
import type { Site } from "./site.ts";

export interface Failure {
  /** How it ended, such as "exited with 1". */
  failure: string;
  output: string;
}

export function checkAborted(): Refusal {
  return new Refusal("CHECK_ABORTED", "The check was ended early.", "Try again.");
}

function checkHere(site: Site, delta: Delta, settings: Settings): Promise<Partial<Failure>> {
  const { team, project, signal } = site;
  return withCheckFolder(project, team.name, async (path) => {
    const checkout = await checkOutClean(project, path, delta);
    const confinement = await confinementFor(team, settings, checkout.root);
    const warm = (): Promise<void> => warmUp(team, project, checkout, signal);
    startReaper();
    return runCheckIn(checkout, { prefix: project.prefix, settings, confinement, warm, signal });
  });
}

/** The file whose presence shows that this commit's tree has passed. It holds the end of the check's output. */
async function proofOf({ team, project }: Site, commit: string, settings: Settings): Promise<string> {
  const facts = [await treeOf(project.root, commit), project.prefix, settings.check_command, settings.setup_command];
  const key = createHash("sha256").update(JSON.stringify(facts)).digest("hex");
  return join(project.commonDirectory, "crewline", "passed", team.name, key);
}

/** Runs the team's check, if it has one, on a clean checkout of the commit. A tree that has passed is not run again. */
export async function checkCommit(site: Site, delta: Delta): Promise<Failure | undefined> {
  const { team, signal } = site;
  const settings = await team.peek(({ state }) => state.settings);
  if (!settings.check_command) return undefined;
  const proof = await proofOf(site, delta.commit, settings);
  if (existsSync(proof)) return undefined;
  const { failure, output = "" } = await (site.far
    ? checkThere(site, site.far, delta.commit)
    : checkHere(site, delta, settings));
  if (signal?.aborted) throw checkAborted();
  if (failure) return { failure, output };
  replaceFile(proof, output);
  return undefined;
}

/** What the check printed when this commit passed it. */
export async function outputOfPass(site: Site, commit: string): Promise<string> {
  const proof = await proofOf(site, commit, await site.team.peek(({ state }) => state.settings));
  return existsSync(proof) ? readFileSync(proof, "utf8") : "";
}

/** For where no author can simply try again. A flaky check must not make a commit count as red. */
export async function checkTwice(site: Site, delta: Delta): Promise<Failure | undefined> {
  return (await checkCommit(site, delta)) && checkCommit(site, delta);
}

export async function passes(site: Site, commit: string): Promise<boolean> {
  return (await checkTwice(site, { base: commit, commit })) === undefined;
}

/** After a change has failed: whether the tip fails without it too. The lead and the person are told once. */
export async function tipFails(site: Site, tip: string): Promise<boolean> {
  const failed = await checkTwice(site, { base: tip, commit: tip });
  if (failed) await site.team.write(SYSTEM, (draft) => reportFailingTip(draft, site.repository, tip, failed.output));
  return failed !== undefined;
}
