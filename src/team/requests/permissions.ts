import type { Draft } from "../draft.ts";
import { LIMITS } from "../limits.ts";
import { notify } from "../mail/rules.ts";
import { LEAD, USER } from "../roster/state.ts";
import { excerpt } from "../text.ts";
import { openRequest } from "./open.ts";
import type { Request } from "./state.ts";

/** Nobody can approve what they cannot read in full, so a longer request is denied unasked. */
export const MAX_PERMISSION_LENGTH = LIMITS.content;
const REASON_LENGTH = 300;

/** Returns the new request's id. */
export function requestPermission(draft: Draft, asked: Omit<Request, "id" | "kind" | "time">): string {
  const { state, words } = draft;
  const reason = asked.reason && excerpt(asked.reason, REASON_LENGTH);
  const id = openRequest(draft, { ...asked, kind: "permission", reason });
  const request = `${words.permissionHeading({ ...asked, reason })}: ${asked.text}`;
  const content = words.permissionRequested(request, id, state.settings.approval_timeout_s);
  notify(draft, [LEAD, USER], { kind: "permission-request", content });
  return id;
}

export function expirePermission(draft: Draft, request_id: string): void {
  const request = draft.state.requests.get(request_id);
  if (!request) return;
  draft.emit({ type: "request.decided", request_id, approved: false, feedback: draft.words.permissionTimedOut });
  const content = draft.words.permissionExpired(request.member, request.text);
  notify(draft, [USER], { kind: "permission-expired", content, quiet: true });
}

/** A permission is for a call that is waiting, and that ends with the turn. */
export function withdrawPermissions(draft: Draft, member: string): void {
  for (const { id, kind, member: asker } of [...draft.state.requests.values()]) {
    if (kind === "permission" && asker === member) draft.emit({ type: "request.withdrawn", request_id: id });
  }
}
