import * as z from "zod";
import { LIMITS } from "../team/limits.ts";
import { text } from "../team/parse.ts";
import { Refusal } from "../team/refusal.ts";
import { LEAD } from "../team/roster/state.ts";
import { defineTool } from "./tool.ts";

export const leadTeam = defineTool({
  name: "lead_team",
  description: "For other work than this team's: leave it and lead the team named.",
  input: z.strictObject({ name: text(LIMITS.name) }),
  scope: "member",
  effect: "changes",
  // A member with a descriptor was put in this team by someone.
  isOn: (_settings, me) => me.seat !== undefined && me.tokenHash === undefined && me.name !== LEAD,
  async run({ session }, { name }) {
    if (!session.leadTeam) {
      throw new Refusal("FEATURE_OFF", "Only an MCP client can move to another team.", "Name it with --team instead.");
    }
    await session.leadTeam(name);
    return { team: name };
  },
  text: ({ team }) =>
    `You are lead, the operator of team ${team}. Plan with create_task. Another team may be editing this folder, so spawn teammates with isolation=worktree.`,
});
