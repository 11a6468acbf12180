import { eventPhrases } from "../../../team/describe.ts";
import type { TeamEvent } from "../../../team/events.ts";
import { dotted, spending } from "../format.ts";
import { forPeople } from "../wording.ts";

export function taskOf(event: TeamEvent): string | undefined {
  return "task_id" in event ? event.task_id : undefined;
}

/** What was done to a task, such as "handed in" for `change.handed_in`. */
export function deedOf({ type }: Pick<TeamEvent, "type">): string {
  return type.replace(/^\w+\./, "").replaceAll("_", " ");
}

/** All that an event says beyond its type, actor and task, which the page shows beside it. */
export function summaryOf(event: TeamEvent): string {
  if (event.type === "notice.sent") return eventPhrases({ ...event, content: forPeople(event.content) }).join();
  const told = "usage" in event ? { ...event, usage: undefined } : event;
  const phrases = eventPhrases(told as TeamEvent).filter(
    (phrase) => phrase !== taskOf(event) && phrase !== event.actor,
  );
  return dotted(...phrases, "usage" in event && spending(event.usage ?? {}));
}
