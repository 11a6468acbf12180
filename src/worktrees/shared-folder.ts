import type { TeamJournal } from "../journal/team-journal.ts";
import { runCheck } from "../process/check.ts";
import { startReaper } from "../process/reaper.ts";
import { confinementFor } from "../process/sandbox/index.ts";
import type { Check } from "../team/tasks/check.ts";
import { openCheckout } from "./checkout.ts";

/** Runs the check on a folder as it is, for an author with no worktree. The folder need not be in git. */
export async function checkInPlace(team: TeamJournal, check: Check, cwd: string, signal?: AbortSignal): Promise<void> {
  const { root } = await openCheckout(cwd).catch(() => ({ root: cwd }));
  const confinement = await confinementFor(team, await team.peek(({ state }) => state.settings), root);
  startReaper();
  await runCheck(check, cwd, signal, confinement);
}
