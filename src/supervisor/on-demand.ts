import { hostname } from "node:os";
import { INSTALLED_AT } from "../installation.ts";
import type { TeamJournal } from "../journal/team-journal.ts";
import { launchedMembers } from "../team/runs/state.ts";
import { needsSupervisor, supervisorLock } from "../team/runs/status.ts";
import type { TeamState } from "../team/state.ts";
import { homeOf, isHome, isRenamedHost } from "./home.ts";
import { queuesHere } from "./landing.ts";

// This runs after every write of an operator's, so all that starts a process loads only when one is needed.

/** A supervisor holds this beside its main lock, to show which installation it runs. */
export const installationLock = (host: string): string => `${supervisorLock({ host })}.${INSTALLED_AT}`;

/** The teams for which this process has already tried to replace the supervisor of another installation. */
const triedReplacing = new WeakSet<TeamJournal>();

/** Whether the launched members are known to belong to this team as it is, under this host's present name. */
function isSettled(team: TeamJournal, state: TeamState): boolean {
  const members = launchedMembers(state);
  if (members.length === 0 && state.landing.branches.length === 0) return true;
  return isHome(state.runtime.home, homeOf(team)) && !members.some(({ run }) => isRenamedHost(team, run));
}

/** Call before acting on a launched member's process or folder. Resolves to false if that is not safe yet. */
export async function ensureSettled(team: TeamJournal): Promise<boolean> {
  return (await team.peek(({ state }) => isSettled(team, state))) || (await import("./relocation.ts")).settleIn(team);
}

/**
 * Starts this host's supervisor if a launched member or a landing needs one, and none or an outdated one is running.
 * Only the process of an operator or a person may call it, since teammates inherit its environment. It goes by the
 * state as of this process's last call.
 */
export async function ensureSupervisor(team: TeamJournal): Promise<void> {
  if (!(await ensureSettled(team))) return;
  const host = hostname();
  const isNeeded = await team.peek(
    ({ state }) =>
      queuesHere(team, state).length > 0 ||
      launchedMembers(state).some((member) => member.run.host === host && needsSupervisor(state, member)),
  );
  if (!isNeeded) return;
  const held = await team.store.held([supervisorLock({ host }), installationLock(host)]);
  if (held.has(supervisorLock({ host }))) {
    if (held.has(installationLock(host)) || triedReplacing.has(team)) return;
    triedReplacing.add(team);
  }
  await (await import("./start.ts")).startSupervisor(team, host);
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
