import * as z from "zod";
import { LIMITS } from "../team/limits.ts";
import { text } from "../team/parse.ts";
import { Refusal } from "../team/refusal.ts";
import { decideRequest } from "../team/requests/decide.ts";
import { supervisorLock } from "../team/runs/status.ts";
import type { Session } from "./session.ts";
import { defineTool } from "./tool.ts";

/** Refuses an approval that would not do what the approver means. */
async function requireApprovable(session: Session, id: string, feedback: string | undefined): Promise<void> {
  const { request, run } = await session.read(({ state }) => {
    const request = state.requests.get(id);
    return { request, run: state.members.get(request?.member ?? "")?.run };
  });
  // No answer at all means "yes". A blank one is a slip.
  if (request?.kind === "question" && feedback === "") {
    throw new Refusal("INVALID_ARGUMENT", "The answer is blank.", "Write one.");
  }
  if (request?.kind === "permission" && run && (await session.team.store.held([supervisorLock(run)])).size === 0) {
    const cause = `${request.member} is no longer running, so nothing was approved.`;
    throw new Refusal("REQUEST_CLOSED", cause, "It asks again if it still needs that once it is resumed.");
  }
}

export const approve = defineTool({
  name: "approve",
  description: "Answer a teammate's plan or permission request. Allow only what the person would.",
  input: z.strictObject({
    request_id: text(LIMITS.name),
    approved: z.boolean(),
    feedback: z.string().trim().max(LIMITS.note).optional(),
  }),
  scope: "operator",
  effect: "acts",
  async run({ session }, { request_id, approved, feedback }) {
    if (approved) await requireApprovable(session, request_id, feedback);
    const request = await session.write((draft, me) => decideRequest(draft, me, request_id, approved, feedback ?? ""));
    return { request, approved };
  },
  text: ({ request, approved }) =>
    `${approved ? "Approved" : "Rejected"} ${request.id}, ${request.member}'s ${request.kind}.`,
});
