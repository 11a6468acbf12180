import type { Draft, View } from "../draft.ts";
import type { EventOf, TeamEvent } from "../events.ts";
import { Refusal } from "../refusal.ts";
import { openRequest } from "../requests/open.ts";
import { NO_USAGE } from "../runs/state.ts";
import { subject } from "../subjects.ts";
import type { ActiveStep } from "./state.ts";

type Start = EventOf<"workflow.started">;

/** The newest run of this file in this folder. One that had the same arguments goes first. */
export function runToResume(view: View, file: string, cwd: string, args: readonly string[]): Start {
  const isHere = (event: TeamEvent): event is Start => event.type === "workflow.started" && event.cwd === cwd;
  const starts = view.history(subject.workflowFile(file)).filter(isHere);
  const hasSameArgs = (start: Start): boolean => JSON.stringify(start.args) === JSON.stringify(args);
  const start = (args.length > 0 && starts.findLast(hasSameArgs)) || starts.at(-1);
  if (start) return start;
  throw new Refusal("WORKFLOW_NOT_FOUND", `${file} has not been run in ${cwd}.`, "Start it without --resume.");
}

/** Begins a step that a person does. Returns the request's id. */
export function askPerson(
  draft: Draft,
  workflow_id: string,
  step: Pick<ActiveStep, "step" | "label" | "phase">,
  text: string,
): string {
  const request_id = openRequest(draft, { kind: "question", member: workflow_id, text });
  draft.emit({ type: "step.started", workflow_id, ...step, request_id });
  return request_id;
}

/** How a request was closed, if it was. A plain approval answers "yes". */
export function replyTo(view: View, request_id: string): { approved: boolean; text: string } | undefined {
  if (view.state.requests.has(request_id)) return undefined;
  const [closing] = view.history(subject.request(request_id));
  if (closing?.type !== "request.decided") return { approved: false, text: "the request was withdrawn" };
  const { approved, feedback, actor } = closing;
  return { approved, text: approved ? feedback || "yes" : `${actor} said no${feedback && `: ${feedback}`}` };
}

/** Takes back those of the requests that are still open. */
export function withdraw(draft: Draft, requests: Iterable<string>): void {
  for (const request_id of requests) {
    if (draft.state.requests.has(request_id)) draft.emit({ type: "request.withdrawn", request_id });
  }
}

/** Ends a run and takes back what it still asks. An answer that came too late for it is kept for the resume. */
export function endRun(
  draft: Draft,
  workflow_id: string,
  ending: Pick<EventOf<"workflow.ended">, "outcome" | "error">,
): void {
  const active = draft.state.workflows.find(({ id }) => id === workflow_id)?.active ?? [];
  const replies = active.map(({ step, request_id }) => ({
    step,
    reply: request_id ? replyTo(draft, request_id) : undefined,
  }));
  for (const { step, reply } of replies) {
    if (reply?.approved) draft.emit({ type: "step.finished", workflow_id, step, answer: reply.text, usage: NO_USAGE });
  }
  const asked = [...draft.state.requests.values()].filter(({ member }) => member === workflow_id);
  withdraw(
    draft,
    asked.map(({ id }) => id),
  );
  draft.emit({ type: "workflow.ended", workflow_id, ...ending });
}
