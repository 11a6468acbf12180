import { setTimeout as sleep } from "node:timers/promises";
import { INSTALLED_AT } from "../installation.ts";
import type { ProcessLock } from "../journal/store.ts";
import type { TeamJournal } from "../journal/team-journal.ts";
import { endOlderProcesses } from "../process/tree.ts";
import { supervisorLock } from "../team/runs/status.ts";
import { installationLock } from "./on-demand.ts";

/** The old supervisor stops its members first, each within `disposal_timeout_ms`. */
const HAND_OVER_MS = 120_000;
const POLL_MS = 50;

/** The old supervisor gets a signal, and no order in the journal, because it may be unable to read the journal now. */
async function takeFromOlder(team: TeamJournal, host: string, signal: AbortSignal): Promise<ProcessLock | undefined> {
  const variables = { CREWLINE_JOURNAL: team.journal, CREWLINE_TEAM: team.name };
  if (!(await endOlderProcesses(`crewline.js supervise -- ${host}`, variables, INSTALLED_AT))) return undefined;
  const deadline = performance.now() + HAND_OVER_MS;
  while (!signal.aborted && performance.now() < deadline) {
    const lock = await team.store.tryLock(supervisorLock({ host }));
    if (lock || (await team.store.held([installationLock(host)])).size > 0) return lock;
    await sleep(POLL_MS);
  }
  return undefined;
}

/** Makes this process the host's supervisor, if there is none or that one started before Crewline was last installed. */
export async function takeSupervisorLock(
  team: TeamJournal,
  host: string,
  signal: AbortSignal,
): Promise<ProcessLock | undefined> {
  const lock = (await team.store.tryLock(supervisorLock({ host }))) ?? (await takeFromOlder(team, host, signal));
  if (!lock) return undefined;
  const installation = await team.store.tryLock(installationLock(host), { isTemporary: true });
  return {
    lost: lock.lost,
    async release() {
      await installation?.release();
      await lock.release();
    },
  };
}
