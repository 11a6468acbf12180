import { existsSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { logFolder } from "../agents/logs.ts";
import type { TeamJournal } from "../journal/team-journal.ts";
import { isThisHost } from "../supervisor/home.ts";
import { ensureSettled } from "../supervisor/on-demand.ts";
import { finishTeam, isPreparation, requireLive, settingEvents } from "../team/job/rules.ts";
import { isIsolated, undeliveredBranches } from "../team/landing/lookup.ts";
import { LIMITS } from "../team/limits.ts";
import { text } from "../team/parse.ts";
import { Refusal } from "../team/refusal.ts";
import { requirePerson } from "../team/roster/lookup.ts";
import { lockName } from "../team/roster/presence.ts";
import { LEAD } from "../team/roster/state.ts";
import { stopTeam } from "../team/runs/orders.ts";
import { listOf } from "../team/text.ts";
import { copyIgnoredFiles } from "../worktrees/landing/ignored.ts";
import {
  keepOnBranches,
  moveRefs,
  removeWorktrees,
  requireFreeBranches,
  type Undelivered,
  undeliveredIn,
} from "../worktrees/landing/retire.ts";
import { openSite, type Site } from "../worktrees/landing/site.ts";
import { stopTeammates } from "./control-members.ts";
import { report } from "./report.ts";
import type { Session } from "./session.ts";
import { defineTool } from "./tool.ts";

const IGNORED_FOLDER = "ignored-files";

/** The repositories on this host in which the team has had worktrees. The one that `cwd` is in may be a moved one. */
export async function sitesOf(team: TeamJournal, cwd: string): Promise<Site[]> {
  const { branches, runs } = await team.read(({ state }) => ({
    branches: state.landing.branches,
    runs: [...state.members.values()].flatMap((member) => (isIsolated(member) && member.run) || []),
  }));
  const folders = [...branches, ...runs].filter((place) => isThisHost(team, place)).map(({ project }) => project);
  const sites = new Map<string, Site>();
  for (const folder of folders.length > 0 ? new Set([cwd, ...folders]) : []) {
    const site = await openSite(team, folder).catch(() => undefined);
    const isTeams = folders.includes(folder) || branches.some(({ repository }) => repository === site?.repository);
    if (site && isTeams && !sites.has(site.repository)) sites.set(site.repository, site);
  }
  return [...sites.values()];
}

async function requireJob({ team }: Session): Promise<void> {
  await team.read(({ state }) => requireLive(state, team.name));
  for await (const batch of team.events(0)) if (!batch.every(isPreparation)) return;
  throw new Refusal("NO_JOB", `Nothing has happened in team ${team.name}.`, "See the others with: crewline teams");
}

async function freeArchiveName(team: TeamJournal): Promise<string> {
  const taken = await team.store.teams();
  const stem = `${team.name.slice(0, LIMITS.name - 16)}.${new Date().toISOString().slice(0, 10)}`;
  let name = stem;
  for (let number = 2; taken.includes(name); number++) name = `${stem}.${number}`;
  return name;
}

/** What each repository holds that the person does not have. Without a branch to keep it on, any is a refusal. */
async function survey({ team }: Session, sites: Site[], branch: string | undefined): Promise<Map<Site, Undelivered[]>> {
  const far = await team.read(({ state }) => undeliveredBranches(state).find((each) => !isThisHost(team, each)));
  if (far) throw new Refusal("UNDELIVERED", `Work waits in ${far.project} on ${far.host}.`, "Run finish there.");
  const found = new Map<Site, Undelivered[]>();
  for (const site of sites) found.set(site, await undeliveredIn(site));
  const all = [...found.values()].flat();
  if (branch === undefined && all.length > 0) {
    const nextStep =
      "Deliver it with crewline pr or crewline merge, or put it on a branch with: crewline finish --keep";
    throw new Refusal(
      "UNDELIVERED",
      `Some work has not reached you: ${all.map(({ what }) => what).join("; ")}.`,
      nextStep,
    );
  }
  for (const [site, work] of found) await requireFreeBranches(site, branch ?? "", work);
  return found;
}

async function archiveJournal({ team, identity }: Session, archive: string, surveyed: string): Promise<void> {
  const isLeadHere = (await team.store.held([lockName.seat(LEAD)])).size > 0;
  await team.archive(identity.name, archive, (draft) => {
    const { state } = draft;
    if (JSON.stringify(state.landing) !== surveyed) {
      throw new Refusal("BUSY", "Work was handed in while the team was finishing.", "Run finish again.");
    }
    finishTeam(draft, archive);
    // A CLI that is open as the lead goes on as the next job's, and its shell must still find that seat.
    const seat = isLeadHere ? state.members.get(LEAD)?.seat : undefined;
    return [...settingEvents(state), ...(seat ? [{ type: "member.seated" as const, member: LEAD, ...seat }] : [])];
  });
}

export const finish = defineTool({
  name: "finish",
  description: "End the job: shut everyone down, remove the worktrees and archive the team. Its settings stay.",
  input: z.strictObject({ keep: z.boolean().optional(), branch: text(200).optional() }),
  scope: "operator",
  effect: "acts",
  async run(call, args) {
    const { session } = call;
    const { team, cwd } = session;
    // The next team's budgets start from nothing.
    requirePerson(session.identity, "finish the job");
    await requireJob(session);
    await ensureSettled(team);
    const archive = await freeArchiveName(team);
    const branch = args.branch ?? (args.keep ? `kept/${archive.replaceAll(".", "-")}` : undefined);
    const sites = await sitesOf(team, cwd);
    // The first look lets a refusal leave the team at work. Only the second, with everyone stopped, can be relied on.
    await survey(session, sites, branch);
    await session.write(stopTeam);
    await call.run(stopTeammates, {});
    const kept: string[] = [];
    let worktrees = 0;
    let ignored_files: string | undefined;
    const [logs, archivedLogs] = [logFolder(team, cwd), logFolder({ backend: team.backend, name: archive }, cwd)];
    for (const [site, work] of await survey(session, sites, branch)) {
      kept.push(...(await keepOnBranches(site, branch ?? "", work)));
      if (await copyIgnoredFiles(site, join(logs, IGNORED_FOLDER))) ignored_files = join(archivedLogs, IGNORED_FOLDER);
      worktrees += await removeWorktrees(site);
    }
    const surveyed = await team.read(({ state }) => JSON.stringify(state.landing));
    const result = await call.run(report, {});
    await archiveJournal(session, archive, surveyed);
    for (const { project } of sites) await moveRefs(project, team.name, archive);
    rmSync(archivedLogs, { recursive: true, force: true });
    if (existsSync(logs)) renameSync(logs, archivedLogs);
    // Nothing can be answered in an archive. Unread mail can still be read in its log.
    const needs = result.needs.flatMap((need) =>
      need.kind === "mail" ? { ...need, command: `crewline log --team ${archive}` } : [],
    );
    return { team: team.name, archive, kept, worktrees, ignored_files, report: { ...result, needs } };
  },
  text: ({ team, archive, kept, ignored_files }) =>
    [
      ...(kept.length > 0 ? [`Undelivered work is on ${listOf(kept)}.`] : []),
      ...(ignored_files ? [`The worktrees' ignored files are in ${ignored_files}`] : []),
      `Team ${team} is empty again, with the same settings. To read this job: crewline report --team ${archive}`,
    ].join("\n"),
});
