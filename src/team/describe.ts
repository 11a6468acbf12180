import type { TeamEvent } from "./events.ts";
import { excerpt } from "./text.ts";

/** An event without what only the journal needs. */
export function publicEvent(event: TeamEvent): TeamEvent {
  return event.type === "member.granted" ? { ...event, token_hash: "hidden" } : event;
}

const BOOKKEEPING =
  /^(mail\.|call\.|workers\.|turn\.|clock\.|person\.notified|team\.located|step\.reused|branch\.set|work\.started|worktree\.freed|member\.(granted|seated)|run\.(launching|offered|retried))/;

/** Whether the event only keeps Crewline's own records, and tells a person nothing about the work. */
export function isBookkeeping({ type }: TeamEvent): boolean {
  return BOOKKEEPING.test(type);
}

/** Fields that mean something only to Crewline. */
const INTERNAL = new Set(["run", "step", "key", "tree", "token_hash", "offset", "repository", "base"]);
/** Fields whose values need no name before them. */
const SELF_EVIDENT = new Set([
  "task_id",
  "request_id",
  "workflow_id",
  "member",
  "text",
  "note",
  "feedback",
  "plan",
  "activity",
]);
const NAMES: Record<string, string> = { content: "description", cost_usd: "dollars" };

/** Each value that says something, as `name: value`. Nested objects are flattened. */
function phrasesOf(fields: object, saysEmpty = false): string[] {
  return Object.entries(fields).flatMap(([field, value]) => {
    if (INTERNAL.has(field) || value === undefined || value === null) return [];
    if (typeof value === "object" && !Array.isArray(value)) return phrasesOf(value, saysEmpty);
    const name = NAMES[field] ?? field.replaceAll("_", " ");
    if (typeof value === "boolean") return value ? name : field === "approved" ? "rejected" : [];
    const items: unknown[] = [value].flat();
    const text = items.map((item) => (item instanceof Object ? Object.values(item).join(" ") : item)).join(", ");
    if (text === "") return saysEmpty ? `${name}: none` : [];
    if (field === "commit" || field === "replaces") return `${name} ${text.slice(0, 12)}`;
    return SELF_EVIDENT.has(field) ? text : `${name}: ${text}`;
  });
}

/** All that an event says beyond its type and actor, a phrase for each fact. */
export function eventPhrases(event: TeamEvent): string[] {
  switch (event.type) {
    case "message.sent":
    case "notice.sent":
      return [`to ${event.to.join(", ")}: ${event.content}`];
    case "task.created": {
      const { task_id, title, content, assignee, depends_on, write_scopes, reviewers, priority, estimate, cli } = event;
      return [
        task_id,
        title,
        ...phrasesOf({ content, assignee, depends_on, write_scopes, reviewers, priority, estimate, cli }),
      ];
    }
    case "task.edited":
      return [event.task_id, ...phrasesOf(event.changes, true)];
    case "task.claimed":
    case "task.assigned":
      return event.assignee === event.actor ? [event.task_id] : [event.task_id, `for ${event.assignee}`];
    case "task.voted":
      return [event.task_id, String(event.vote.decision), event.vote.feedback].filter(Boolean);
    case "task.completed":
      return [event.task_id, event.note].filter(Boolean);
    case "task.cancelled":
    case "task.reopened":
      return [event.task_id];
    case "mail.delivered":
      return [`${event.member} has read up to event ${event.after}`];
  }
  const { seq: _seq, time: _time, actor: _actor, type: _type, ...fields } = event;
  return phrasesOf(fields);
}

/** The same on one line, with long texts cut. */
export function describeEvent(event: TeamEvent): string {
  const phrases = eventPhrases(event);
  return phrases.map((phrase) => excerpt(phrase, phrases.length === 1 ? 240 : 120)).join(" · ");
}
