import type { TeamJournal } from "../journal/team-journal.ts";
import { pause } from "../system/pause.ts";
import { worktreesAtWork } from "../team/schedule/edits.ts";
import type { LiveEdits } from "../worktrees/landing/live-edits.ts";

const SHORTEST_PAUSE_MS = 1_000;
/** However large the repository or the team, looking takes one part in this many of the time. */
const PAUSE_FOR_EACH_MS = 25;

/** Looks at what the worktrees at work have changed, again and again, until `signal` fires. */
export async function watchEdits(team: TeamJournal, host: string, signal: AbortSignal): Promise<void> {
  let live: LiveEdits | undefined;
  const atWork = (): Promise<ReturnType<typeof worktreesAtWork>> =>
    team.peek(({ state }) => worktreesAtWork(state, host));
  // The supervisor reads each commit anyway, so the state in memory is fresh.
  for (let spentMs = 0; await pause(Math.max(SHORTEST_PAUSE_MS, spentMs * PAUSE_FOR_EACH_MS), signal); ) {
    const worktrees = await atWork().catch(() => []);
    spentMs = 0;
    if (worktrees.length === 0) continue;
    live ??= new (await import("../worktrees/landing/live-edits.ts")).LiveEdits(team);
    // A worktree that is being rewritten or removed cannot be read. The next look, or the hand-in, will tell.
    for (const { member, task } of worktrees) spentMs += await live.look(member, task).catch(() => 0);
  }
}
