import * as z from "zod";
import { LIMITS } from "../team/limits.ts";
import { text } from "../team/parse.ts";
import { decideRequest } from "../team/requests/decide.ts";
import { defineTool } from "./tool.ts";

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
  async run({ session }, { request_id, approved, feedback = "" }) {
    const request = await session.write((draft, me) => decideRequest(draft, me, request_id, approved, feedback));
    return { request, approved };
  },
  text: ({ request, approved }) =>
    `${approved ? "Approved" : "Rejected"} ${request.id}, ${request.member}'s ${request.kind}.`,
});
