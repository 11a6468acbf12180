import type { TeamJournal } from "../journal/team-journal.ts";
import { pause } from "../system/pause.ts";
import { branchesToLand } from "../team/landing/lookup.ts";
import type { TeamBranch } from "../team/landing/state.ts";
import { messageOf } from "../team/refusal.ts";
import type { TeamState } from "../team/state.ts";
import { isThisHost } from "./home.ts";

const RETRY_MS = 1_000;

/** The team branches on this machine that have changes to land. */
export function queuesHere(team: TeamJournal, state: TeamState): TeamBranch[] {
  return branchesToLand(state).filter((branch) => isThisHost(team, branch));
}

/** Lands changes as they are accepted, until `signal` fires. */
export async function runQueues(team: TeamJournal, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    try {
      const branch = await team.until(() => team.read(({ state }) => queuesHere(team, state)[0]), signal);
      if (branch) await (await import("../worktrees/landing/queue.ts")).runQueue(team, branch, signal);
    } catch (error) {
      if (signal.aborted) return;
      console.error(`landing: ${messageOf(error)}`);
      await pause(RETRY_MS, signal);
    }
  }
}
