import { Refusal } from "../team/refusal.ts";
import type { Launch } from "../team/runs/state.ts";
import type { Settings } from "../team/settings.ts";
import { unique } from "../team/text.ts";
import type { Session } from "./session.ts";
import { planSpawn } from "./spawn-teammate.ts";

export interface WorkerPlan {
  project: string;
  launches: Launch[];
}

/**
 * How workers are to be launched once `changes` are made. They work on the project in which the person last set
 * `workers`, wherever other settings are changed from.
 */
export async function planWorkers(session: Session, changes: Partial<Settings>): Promise<WorkerPlan> {
  const { settings, project } = await session.read(({ state }) => ({
    settings: { ...state.settings, ...changes },
    project: (!changes.workers && state.schedule.project) || session.cwd,
  }));
  const launches: Launch[] = [];
  for (const cli of unique(settings.workers.kinds)) {
    const { launch } = await planSpawn(settings, project, { name: cli, cli, isolation: "worktree" });
    if (launch.bridged) {
      throw new Refusal("INVALID_CONFIG", `${cli} has no tools to complete a task with.`, "Leave it out of workers.");
    }
    launches.push(launch);
  }
  return { project, launches };
}
