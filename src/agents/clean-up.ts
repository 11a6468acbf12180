import type { TeamJournal } from "../journal/team-journal.ts";
import { removeSandboxFiles } from "../process/sandbox-files.ts";
import { launchedMembers } from "../team/runs/state.ts";
import type { TeamState } from "../team/state.ts";

/** A CLI that was killed, and so could not remove its sandbox's files. */
export interface Killed {
  team: TeamJournal;
  cli: string;
  cwd: string;
  project: string;
}

const untidy = new Set<Killed>();

export function noteKill(killed: Killed): void {
  untidy.add(killed);
}

/** Another agent of the same kind may be running a command, whose sandbox needs the same files. */
function isInUse(state: TeamState, { cli, project }: Killed, idle: string): boolean {
  const teammates = launchedMembers(state).filter(({ name, run }) => name !== idle && run.turn);
  const steps = state.workflows.flatMap(({ id, active }) => (id === idle ? [] : active));
  return (
    teammates.some(({ run }) => run.cli === cli && run.project === project) || steps.some((step) => step.cli === cli)
  );
}

/**
 * Removes the sandbox files that killed CLIs left behind. Those that are still in use wait for a later call.
 * `idle` names a member or workflow run whose processes have ended, even if the journal does not say so yet.
 */
export async function cleanUpAfterKills(team: TeamJournal, idle: string): Promise<void> {
  for (const killed of untidy) {
    if (killed.team !== team || (await team.read(({ state }) => isInUse(state, killed, idle)))) continue;
    untidy.delete(killed);
    removeSandboxFiles(killed.cwd);
  }
}
