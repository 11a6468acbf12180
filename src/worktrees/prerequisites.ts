import type { TeamJournal } from "../journal/team-journal.ts";
import { lastHandover } from "../team/landing/lookup.ts";
import type { Handover } from "../team/landing/state.ts";
import { subject } from "../team/subjects.ts";
import { knownTask } from "../team/tasks/lookup.ts";
import type { Task } from "../team/tasks/task.ts";
import { unique } from "../team/text.ts";

export interface Prerequisites {
  /** Work that was done in worktrees. Each commit holds the work of its own prerequisites. */
  handovers: Handover[];
  /** Whether any was done outside a worktree. */
  isPartlyShared: boolean;
}

/** The work that a task builds on. It looks through prerequisites that left no commit, to the ones behind them. */
export async function prerequisitesOf(team: TeamJournal, task: Task): Promise<Prerequisites> {
  const found: Prerequisites = { handovers: [], isPartlyShared: false };
  const seen = new Set<string>();
  for (let ids = task.depends_on; ids.length > 0; ) {
    for (const id of ids) seen.add(id);
    const level = await team.peek((view) => {
      view.recall(ids.map(subject.task));
      return ids.map((id) => ({ ...knownTask(view, id), handover: lastHandover(view, id) }));
    });
    const behind: string[] = [];
    for (const { status, assignee, depends_on, handover } of level) {
      if (status === "completed" && handover?.member === assignee) {
        found.handovers.push(handover);
      } else {
        found.isPartlyShared ||= status === "completed";
        behind.push(...depends_on);
      }
    }
    ids = unique(behind).filter((id) => !seen.has(id));
  }
  return found;
}
