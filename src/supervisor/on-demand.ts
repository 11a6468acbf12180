import { hostname } from "node:os";
import { isPostgresUrl } from "../journal/location.ts";
import type { TeamJournal } from "../journal/team-journal.ts";
import { launchedMembers } from "../team/runs/state.ts";
import { needsSupervisor, supervisorLock } from "../team/runs/status.ts";
import type { TeamState } from "../team/state.ts";

// This runs after every write of an operator's, so all that starts a process loads only when one is needed.

/** A SQLite journal is on one machine, even if that machine's name changes. */
export function isThisHost(team: TeamJournal, host: string): boolean {
  return !isPostgresUrl(team.journal) || host === hostname();
}

function hostsInNeed(state: TeamState): Set<string> {
  const needy = launchedMembers(state).filter((member) => needsSupervisor(state, member));
  return new Set(needy.map(({ run }) => run.host));
}

/**
 * Starts this host's supervisor if a launched member needs one and none is running. Only the process of an operator or a
 * person may call it, since teammates inherit its environment. It goes by the state as of this process's last call.
 */
export async function ensureSupervisor(team: TeamJournal): Promise<void> {
  for (const host of await team.peek(({ state }) => hostsInNeed(state))) {
    if (!isThisHost(team, host) || (await team.store.held([supervisorLock({ host })])).size > 0) continue;
    await (await import("./start.ts")).startSupervisor(team, host);
  }
}

/** Asks `check` after each change until it answers or `signal` fires, and sees to a supervisor all the while. */
export function supervisedUntil<T>(
  team: TeamJournal,
  check: (state: TeamState) => T | undefined,
  signal: AbortSignal,
): Promise<T | undefined> {
  return team.until(async () => {
    const answer = await team.read(({ state }) => check(state));
    if (answer === undefined) await ensureSupervisor(team);
    return answer;
  }, signal);
}

/** For an operator's server: replaces a supervisor that has died, and starts one for mail from members. */
export function keepSupervised(team: TeamJournal, closing: AbortSignal): void {
  const timer = setInterval(() => {
    team
      .read(() => {})
      .then(() => ensureSupervisor(team))
      .catch(() => {});
  }, 1_000);
  closing.addEventListener("abort", () => clearInterval(timer));
}
