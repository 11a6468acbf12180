import { SYSTEM } from "../team/roster/state.ts";
import { endRun } from "../team/workflows/rules.ts";
import { type WorkflowRun, workflowLock, workflowStatus } from "../team/workflows/state.ts";
import type { TeamJournal } from "./team-journal.ts";

/** Records the end of workflow runs whose process was killed, and takes back their questions. Returns the live runs. */
export async function endKilledWorkflows(team: TeamJournal): Promise<WorkflowRun[]> {
  const running = await team.read(({ state }) => state.workflows.filter(({ status }) => status === "running"));
  if (running.length === 0) return [];
  const held = await team.store.held(running.map(({ id }) => workflowLock(id)));
  const live = running.filter((run) => workflowStatus(run, held) === "running");
  for (const { id, since } of running.filter((run) => !live.includes(run))) {
    await team.store.discardLock(workflowLock(id));
    await team.write(SYSTEM, (draft) => {
      const isUnchanged = draft.state.workflows.some((run) => run.id === id && run.since === since);
      if (isUnchanged) endRun(draft, id, { outcome: "interrupted" });
    });
  }
  return live;
}
