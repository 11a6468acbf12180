import { eventPhrases } from "../../../team/describe.ts";
import type { TeamEvent } from "../../../team/events.ts";
import { dotted, spending } from "../format.ts";

export function taskOf(event: TeamEvent): string | undefined {
  return "task_id" in event ? event.task_id : undefined;
}

/** All that an event says beyond its type, actor and task, which the page shows beside it. */
export function summaryOf(event: TeamEvent): string {
  const told = "usage" in event ? { ...event, usage: undefined } : event;
  const phrases = eventPhrases(told as TeamEvent).filter((phrase) => phrase !== taskOf(event));
  return dotted(...phrases, "usage" in event && spending(event.usage ?? {}));
}
