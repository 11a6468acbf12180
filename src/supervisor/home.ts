import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { dirname, join } from "node:path";
import { backendOf } from "../journal/backend.ts";
import type { TeamJournal } from "../journal/team-journal.ts";
import type { Home, Run } from "../team/runs/state.ts";

// A journal names processes and folders. These tell whether they are this journal's, and this machine's.

/** Where a team is, in a form that is the same for every process that opens it, and different for a copy. */
export function homeOf({ journal, name: team }: Pick<TeamJournal, "journal" | "name">): Home {
  return { journal: backendOf(journal).identity(), team };
}

export function isHome(recorded: Home | undefined, here: Home): boolean {
  return recorded?.journal === here.journal && recorded.team === here.team;
}

type Place = Pick<Run, "host" | "project">;

function hostMarker(team: TeamJournal, { host, project }: Place): string {
  return join(`${team.backend.localPath(project)}-logs`, team.name, `${encodeURIComponent(host)}.host`);
}

/** Leaves a file in the member's project, by which this machine knows the member after its own name has changed. */
export function markHost(team: TeamJournal, run: Run): void {
  if (!team.backend.isShared || !existsSync(run.project)) return;
  mkdirSync(dirname(hostMarker(team, run)), { recursive: true, mode: 0o700 });
  writeFileSync(hostMarker(team, run), "");
}

/** Whether the member was launched on this machine, under another name. A SQLite journal is only ever on one. */
export function isRenamedHost(team: TeamJournal, run: Place): boolean {
  return run.host !== hostname() && (!team.backend.isShared || existsSync(hostMarker(team, run)));
}

export function isThisHost(team: TeamJournal, run: Place): boolean {
  return run.host === hostname() || isRenamedHost(team, run);
}
