import { existsSync } from "node:fs";
import { hostname } from "node:os";
import { isAbsolute, join, relative, sep } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { locateJournal } from "../journal/location.ts";
import type { TeamJournal } from "../journal/team-journal.ts";
import { updateBranch } from "../team/landing/rules.ts";
import { SYSTEM } from "../team/roster/state.ts";
import { ofRun } from "../team/runs/orders.ts";
import { type Relocation, relocate } from "../team/runs/relocate.ts";
import { type Home, type Launched, launchedMembers, type Run } from "../team/runs/state.ts";
import { supervisorLock } from "../team/runs/status.ts";
import { homeOf, isHome, isRenamedHost } from "./home.ts";

const OLD_SUPERVISOR_MS = 30_000;
const POLL_MS = 50;

/** Where `folder` is now, if it went along with a journal that went from one path to the other. */
function follow(folder: string, from: string, to: string): string {
  const [before, after] = [from.split(sep), to.split(sep)];
  while (before.length > 1 && after.length > 1 && before.at(-1) === after.at(-1)) [before.pop(), after.pop()];
  const inside = relative(before.join(sep) || sep, folder);
  const moved = join(after.join(sep) || sep, inside);
  return inside.split(sep)[0] !== ".." && !isAbsolute(inside) && existsSync(moved) ? moved : folder;
}

/** The first release recorded no home. A project that is gone, or has a journal of its own, shows that it was another. */
function guessHome({ project, hasStarted }: Run, here: Home): Home {
  if (!hasStarted || !/[\\/]\.?crewline[\\/]journal\.db$/.test(here.journal)) return here;
  const journal = locateJournal(undefined, project);
  return existsSync(project) && !existsSync(journal) ? here : homeOf({ journal, name: here.team });
}

function relocationOf(run: Pick<Run, "project">, from: Home, here: Home): Relocation {
  const areFiles = isAbsolute(from.journal) && isAbsolute(here.journal);
  const isRenamed = from.team !== here.team;
  const isGone = areFiles && !existsSync(from.journal);
  const project = areFiles ? follow(run.project, from.journal, here.journal) : run.project;
  return { project, isCopy: !isGone, isRenamed };
}

/** The supervisors' locks that are held. One whose journal has moved from under it is about to end, and is waited for. */
async function supervisorsLeft(team: TeamJournal, members: Launched[], home: Home | undefined): Promise<Set<string>> {
  const hasMoved = home !== undefined && isAbsolute(home.journal) && !existsSync(home.journal);
  const deadline = performance.now() + (hasMoved ? OLD_SUPERVISOR_MS : 0);
  for (;;) {
    const held = await team.store.held(members.map(({ run }) => supervisorLock(run)));
    if (held.size === 0 || performance.now() >= deadline) return held;
    await sleep(POLL_MS);
  }
}

/**
 * Records where the team is, and brings its launched members along if that or this host's name has changed.
 * Resolves to false if the team has moved while a supervisor still runs it from the old place.
 */
export async function settleIn(team: TeamJournal): Promise<boolean> {
  const here = homeOf(team);
  const { members, home } = await team.read(({ state }) => ({
    members: launchedMembers(state),
    home: state.runtime.home,
  }));
  const held = await supervisorsLeft(team, members, home);
  if (home && !isHome(home, here) && held.size > 0) return false;
  const moves = new Map<number, Relocation>();
  const renamed = new Set<number>();
  for (const { run } of members.filter(({ run }) => !held.has(supervisorLock(run)))) {
    const from = home ?? guessHome(run, here);
    if (!isHome(from, here)) moves.set(run.id, relocationOf(run, from, here));
    if (isRenamedHost(team, run)) renamed.add(run.id);
  }
  if (isHome(home, here) && renamed.size === 0) return true;
  await team.write(SYSTEM, (draft) => {
    // Another process may have got here first.
    if (!isHome(draft.state.runtime.home, here)) {
      draft.emit({ type: "team.located", home: here });
      for (const branch of draft.state.landing.branches) {
        const { project } = relocationOf(branch, home ?? here, here);
        if (project !== branch.project) updateBranch(draft, branch.repository, { project });
      }
      for (const member of launchedMembers(draft.state)) {
        const move = moves.get(member.run.id);
        if (move) relocate(draft, member, move);
      }
    }
    for (const member of launchedMembers(draft.state)) {
      const { id, host, project, cwd } = member.run;
      if (!renamed.has(id) || host === hostname()) continue;
      draft.emit({ type: "run.moved", ...ofRun(member), host: hostname(), project, cwd });
    }
  });
  return true;
}
