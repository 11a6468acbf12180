import type { Draft } from "../draft.ts";
import type { Request } from "./state.ts";

/** Returns the new request's id. */
export function openRequest(draft: Draft, request: Omit<Request, "id" | "time">): string {
  const request_id = `req-${draft.state.seq + 1}`;
  draft.emit({ type: "request.opened", request_id, ...request });
  return request_id;
}
