import * as z from "zod";
import { endKilledWorkflows } from "../journal/killed-workflows.ts";
import type { TeamState } from "../team/state.ts";
import { listMembers } from "./list-members.ts";
import { summarise } from "./report.ts";
import { summaryText } from "./report-text.ts";
import { defineTool } from "./tool.ts";

function countTasks({ board }: TeamState): Record<string, number> {
  const counts: Record<string, number> = { pending: 0, blocked: 0, planning: 0, in_progress: 0, in_review: 0 };
  for (const { status } of board.all()) counts[status] = (counts[status] ?? 0) + 1;
  return { ...counts, ...board.finished };
}

export const status = defineTool({
  name: "status",
  description: "The roster, the work under way and what waits for an answer.",
  input: z.strictObject({}),
  scope: "member",
  effect: "reads",
  async run(call) {
    const { session } = call;
    await endKilledWorkflows(session.team);
    const { team, you, members } = await call.run(listMembers, {});
    const board = await session.peek(({ state }, me) => ({
      events: state.seq,
      tasks: countTasks(state),
      active: state.board.active(),
      requests: [...state.requests.values()].filter(({ member }) => me.scope === "operator" || member === me.name),
    }));
    return { team, journal: session.team.backend.address, you, members, ...board, ...(await summarise(session)) };
  },
  text: (data) =>
    [`Team ${data.team} in ${data.journal}${data.events === 0 ? " (nothing has happened yet)" : ""}`, summaryText(data)]
      .filter(Boolean)
      .join("\n\n"),
});
