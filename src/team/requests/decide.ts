import type { Draft } from "../draft.ts";
import { Refusal } from "../refusal.ts";
import { requireOperator } from "../roster/lookup.ts";
import { type Member, SYSTEM } from "../roster/state.ts";
import { subject } from "../subjects.ts";
import { decidePlan } from "../tasks/plans.ts";
import { listOf, quote } from "../text.ts";
import type { Request } from "./state.ts";

function openRequestOf(draft: Draft, id: string): Request {
  const request = draft.state.requests.get(id);
  if (request) return request;
  const [closing] = draft.history(subject.request(id));
  const open = [...draft.state.requests.keys()];
  const nextStep = open.length > 0 ? `Open requests: ${listOf(open)}.` : "No request is open.";
  if (!closing) throw new Refusal("REQUEST_NOT_FOUND", `There is no request ${quote(id)}.`, nextStep);
  const decided =
    closing.actor === SYSTEM ? "denied when nobody answered in time" : `already decided by ${closing.actor}`;
  const fate = closing.type === "request.decided" ? decided : "withdrawn or replaced";
  throw new Refusal("REQUEST_CLOSED", `${id} was ${fate}.`, nextStep);
}

export function decideRequest(draft: Draft, me: Member, id: string, approved: boolean, feedback: string): Request {
  requireOperator(me, "answer a request");
  const request = openRequestOf(draft, id);
  if (request.kind === "question" ? !me.human : request.member === me.name) {
    const cause = request.kind === "question" ? `${id} is a question for a person.` : `${id} is your own request.`;
    throw new Refusal("USER_REQUIRED", cause, `Leave it to "user".`);
  }
  draft.emit({ type: "request.decided", request_id: id, approved, feedback });
  if (request.kind === "plan") decidePlan(draft, request, approved, feedback);
  return request;
}
