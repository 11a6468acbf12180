import type { EventOf, TeamEvent } from "../events.ts";
import type { StandingRule } from "../runs/settings.ts";
import type { TeamState } from "../state.ts";

/** Something that waits for an operator's answer. */
export interface Request {
  readonly id: string;
  readonly kind: EventOf<"request.opened">["kind"];
  readonly member: string;
  readonly text: string;
  readonly task_id?: string;
  /** Why a permission is wanted, in the words of the model or its CLI. */
  readonly reason?: string;
  /** No sandbox would limit what is permitted. */
  readonly unsandboxed?: boolean;
  /** What "always allow" would store. Without it, the request can be approved only once. */
  readonly rule?: StandingRule;
  readonly time: string;
}

export function isAsking({ requests }: TeamState, member: string): boolean {
  return [...requests.values()].some((request) => request.member === member);
}

export function evolveRequests({ requests }: TeamState, event: TeamEvent): void {
  if (event.type === "request.opened") {
    const { request_id: id, kind, member, text, task_id, reason, unsandboxed, rule, time } = event;
    requests.set(id, { id, kind, member, text, task_id, reason, unsandboxed, rule, time });
  } else if (event.type === "request.decided" || event.type === "request.withdrawn") {
    requests.delete(event.request_id);
  }
}
