import type { Draft, View } from "../draft.ts";
import type { EventOf } from "../events.ts";
import { subject } from "../subjects.ts";

export type Job = Pick<EventOf<"job.started">, "title" | "goal" | "issue">;

/** All that the team has been asked to do, oldest first. */
export function jobsOf(view: View): Job[] {
  return view.history(subject.jobs).filter((event) => event.type === "job.started");
}

export function startJob(draft: Draft, job: Job): void {
  draft.emit({ type: "job.started", ...job });
}
