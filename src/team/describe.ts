import type { TeamEvent } from "./events.ts";
import { excerpt } from "./text.ts";

/** An event without what only the journal needs. */
export function publicEvent(event: TeamEvent): TeamEvent {
  return event.type === "member.granted" ? { ...event, token_hash: "hidden" } : event;
}

/** What an event says beyond its type and actor, on one line. */
export function describeEvent(event: TeamEvent): string {
  switch (event.type) {
    case "message.sent":
    case "notice.sent":
      return `to ${event.to.join(", ")}: ${excerpt(event.content, 200)}`;
    case "task.created":
      return `${event.task_id} ${excerpt(event.title)}`;
    case "task.reopened":
      return event.task_id;
    case "member.granted":
      return event.member;
  }
  const { seq: _seq, time: _time, actor: _actor, type: _type, ...fields } = event;
  const said = Object.entries(fields).flatMap(([name, value]) => {
    const text = typeof value === "string" ? value : JSON.stringify(value);
    if (!text || text === "[]" || text === "false") return [];
    return name === "task_id" || name === "member" ? text : `${name}=${excerpt(text, 80)}`;
  });
  return said.join(" ");
}
