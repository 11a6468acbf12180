import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { logFolder } from "../agents/logs.ts";
import type { TeamJournal } from "../journal/team-journal.ts";
import { requirePerson } from "../team/roster/lookup.ts";
import { moveRefs } from "../worktrees/landing/retire.ts";
import { sitesOf } from "./finish.ts";
import { teamsBeside } from "./teams.ts";
import { defineTool } from "./tool.ts";

const DAY_MS = 24 * 60 * 60 * 1_000;

function logsBefore(folder: string, cutoff: number): string[] {
  const logs = existsSync(folder) ? readdirSync(folder).filter((name) => /\.log(\.1)?$/.test(name)) : [];
  return logs.map((name) => join(folder, name)).filter((path) => statSync(path).mtimeMs <= cutoff);
}

/** The events go last, since they say where the rest is. */
async function removeArchive(archive: TeamJournal, cwd: string): Promise<void> {
  for (const { project } of await sitesOf(archive, cwd)) await moveRefs(project, archive.name);
  rmSync(logFolder(archive, cwd), { recursive: true, force: true });
  await archive.store.remove();
}

export const prune = defineTool({
  name: "prune",
  description: "List old archives, with their saved work, and old logs. With yes, remove them.",
  input: z.strictObject({ older_than: z.number().min(0).default(30), yes: z.boolean().default(false) }),
  scope: "operator",
  effect: "acts",
  async run({ session: { team, identity, cwd } }, { older_than, yes }) {
    requirePerson(identity, "prune the journal, which holds every team");
    const cutoff = Date.now() - older_than * DAY_MS;
    const archives: { name: string; finished_at: string; events: number; saved_work: number }[] = [];
    const logs: string[] = [];
    for (const { name, finished_at } of await teamsBeside(team)) {
      if (!finished_at) logs.push(...logsBefore(logFolder({ backend: team.backend, name }, cwd), cutoff));
      else if (Date.parse(finished_at) <= cutoff) {
        const size = await team.visit(name, (archive) =>
          archive.read(({ state }) => ({ events: state.seq, saved_work: state.landing.saved.length })),
        );
        archives.push({ name, finished_at, ...size });
      }
    }
    if (yes) {
      for (const { name } of archives) await team.visit(name, (archive) => removeArchive(archive, cwd));
      for (const path of logs) rmSync(path, { force: true });
      if (archives.length > 0) await team.backend.shrink();
    }
    return { older_than, archives, logs, removed: yes };
  },
  text({ older_than, archives, logs, removed }) {
    if (archives.length + logs.length === 0) return `No archive or log is older than ${older_than} days.`;
    return [
      removed ? "Removed:" : "This would remove:",
      ...archives.map(
        ({ name, events, saved_work }) =>
          `  the archive ${name}: ${events} events and its logs${saved_work > 0 ? `, and saved work (${saved_work})` : ""}`,
      ),
      ...logs.map((path) => `  ${path}`),
      ...(removed ? [] : ["To do so, add --yes."]),
    ].join("\n");
  },
});
