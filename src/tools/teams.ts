import * as z from "zod";
import type { TeamJournal } from "../journal/team-journal.ts";
import { isArchive } from "../team/job/rules.ts";
import { Refusal } from "../team/refusal.ts";
import { isTeammate, presentMembers } from "../team/roster/lookup.ts";
import { defineTool } from "./tool.ts";

export interface TeamEntry {
  name: string;
  archived: boolean;
  finished_at?: string;
  /** Set if the team cannot be read. */
  error?: string;
  tasks?: { open: number; completed: number; cancelled: number };
  teammates?: string[];
}

function entryOf(team: TeamJournal): Promise<TeamEntry> {
  const { name } = team;
  return team
    .read(({ state }): TeamEntry => {
      const archived = isArchive(state, name);
      const tasks = { open: state.board.size, ...state.board.finished };
      const teammates = presentMembers(state)
        .filter(isTeammate)
        .map((member) => member.name);
      return { name, archived, finished_at: archived ? state.finished?.time : undefined, tasks, teammates };
    })
    .catch((error: unknown) => {
      if (error instanceof Refusal && error.code === "TEAM_JOURNAL_DAMAGED")
        return { name, archived: false, error: error.message };
      throw error;
    });
}

/** Live teams first, then archives, the oldest first. */
export async function teamsBeside(team: TeamJournal): Promise<TeamEntry[]> {
  const teams: TeamEntry[] = [];
  for (const name of await team.store.teams()) teams.push(await team.visit(name, entryOf));
  return teams.sort((a, b) => (a.finished_at ?? "").localeCompare(b.finished_at ?? ""));
}

export const listTeams = defineTool({
  name: "list_teams",
  description: "The live and the archived teams in this journal.",
  input: z.strictObject({}),
  scope: "member",
  effect: "reads",
  // A descriptor is for one team, and shows no other.
  run: async ({ session: { team, identity } }) => ({
    teams: identity.tokenHash ? [await entryOf(team)] : await teamsBeside(team),
  }),
  text: ({ teams }) => (teams.length === 0 ? "No team has been started here." : ""),
});
