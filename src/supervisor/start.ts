import { spawn } from "node:child_process";
import { closeSync } from "node:fs";
import { withoutParent } from "../agents/environment.ts";
import { logPath, makeLogFolder, openLog } from "../agents/logs.ts";
import { crewlineCommand } from "../installation.ts";
import type { TeamJournal } from "../journal/team-journal.ts";
import { SYSTEM } from "../team/roster/state.ts";

/** Time for a new supervisor to take its hold. Starting a second is harmless, only wasteful. */
const SETTLING_MS = 1_000;

const lastStarts = new WeakMap<TeamJournal, number>();

/** Starts a supervisor that outlives this process. Whichever takes the hold first stays, and the others exit. */
export async function startSupervisor(team: TeamJournal, host: string): Promise<void> {
  if (performance.now() - (lastStarts.get(team) ?? -Infinity) < SETTLING_MS) return;
  lastStarts.set(team, performance.now());
  const { command, args } = crewlineCommand("supervise", "--", host);
  const path = logPath(team, SYSTEM);
  makeLogFolder(path);
  const log = openLog(path);
  // The journal's URL may hold a password, so it travels in the environment.
  const env = { ...(await withoutParent(process.env)), CREWLINE_JOURNAL: team.journal, CREWLINE_TEAM: team.name };
  spawn(command, args, { env, detached: true, windowsHide: true, stdio: ["ignore", log, log] })
    .on("error", (error) => console.error(error.message))
    .unref();
  closeSync(log);
}
