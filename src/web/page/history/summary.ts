import { describeEvent } from "../../../team/describe.ts";
import type { TeamEvent } from "../../../team/events.ts";
import { excerpt } from "../../../team/text.ts";
import { dotted, plain, spending } from "../format.ts";

export function taskOf(event: TeamEvent): string | undefined {
  return "task_id" in event ? event.task_id : undefined;
}

function wordsOf(event: TeamEvent): string {
  switch (event.type) {
    case "task.assigned":
    case "task.claimed":
      return event.assignee === event.actor ? "" : `for ${event.assignee}`;
    case "task.planned":
      return event.plan;
    case "task.plan_decided":
      return dotted(event.approved ? "Approved" : "Rejected", event.feedback);
    case "task.submitted":
    case "task.completed":
      return event.note;
    case "task.voted":
      return dotted(String(event.vote.decision), event.vote.feedback);
    case "task.returned":
      return event.feedback;
    case "mail.delivered":
      return `${event.member} has read up to event ${event.after}`;
    case "turn.activity":
      return dotted(event.member, event.activity);
    case "turn.ended":
      return dotted(event.member, spending(event.usage));
    default: {
      const [line, id] = [describeEvent(event), taskOf(event)];
      return id && line.startsWith(id) ? line.slice(id.length) : line;
    }
  }
}

/** What an event says beyond its type, actor and task, which the page shows beside it. */
export function summaryOf(event: TeamEvent): string {
  return plain(excerpt(wordsOf(event), 240));
}
