import * as z from "zod";
import { LIMITS } from "../team/limits.ts";
import { text } from "../team/parse.ts";
import { Refusal } from "../team/refusal.ts";
import { decideRequest } from "../team/requests/decide.ts";
import { requireShown } from "../team/requests/summary.ts";
import { supervisorLock } from "../team/runs/status.ts";
import { type Call, defineTool } from "./tool.ts";

const input = z.strictObject({
  request_id: text(LIMITS.name),
  approved: z.boolean(),
  asks: z.string().optional(),
  feedback: z.string().trim().max(LIMITS.note).optional(),
});

/** Refuses an approval that would not do what the approver means. */
async function requireApprovable(
  { session, caller }: Call,
  { request_id: id, asks, feedback }: z.output<typeof input>,
): Promise<void> {
  const { request, run, words } = await session.read(({ state, words }) => {
    const request = state.requests.get(id);
    return { request, words, run: state.members.get(request?.member ?? "")?.run };
  });
  if (request?.kind === "permission" && session.isAgentsShell) {
    const cause = "A permission is not granted from an agent's shell, where the person would not be asked.";
    throw new Refusal("USER_REQUIRED", cause, "Use the approve tool.");
  }
  if (request && (asks !== undefined || (caller && request.kind === "permission")))
    requireShown(request, asks, words.permissionHeading);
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
  description: "Answer a plan or permission request. asks: the permission request as mailed, shown to the person.",
  input,
  scope: "operator",
  effect: "acts",
  asksPerson: true,
  async run(call, args) {
    const { request_id, approved, feedback } = args;
    if (approved) await requireApprovable(call, args);
    const request = await call.session.write((draft, me) =>
      decideRequest(draft, me, request_id, approved, feedback ?? ""),
    );
    return { request, approved };
  },
  text: ({ request, approved }) =>
    `${approved ? "Approved" : "Rejected"} ${request.id}, ${request.member}'s ${request.kind}.`,
});

/** For the person only, so no model is offered it. */
export const alwaysAllow = defineTool({
  name: "always_allow",
  description: "Approve a permission request, and the same command or host from now on.",
  input: input.pick({ request_id: true, feedback: true }),
  scope: "operator",
  effect: "acts",
  async run(call, args) {
    await requireApprovable(call, { ...args, approved: true });
    const { approveAlways } = await import("../team/requests/always.ts");
    const request = await call.session.write((draft, me) =>
      approveAlways(draft, me, args.request_id, args.feedback ?? ""),
    );
    return { request, approved: true };
  },
  text: ({ request: { id, rule } }) =>
    `Approved ${id}. From now on ${rule?.cli} may ${rule?.host ? `reach ${rule.host}` : "run exactly this command"} ` +
    "without asking. The setting always_allowed holds that.",
});
