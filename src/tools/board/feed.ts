import { setImmediate as yieldToOthers } from "node:timers/promises";
import * as z from "zod";
import { decode } from "../../journal/store.ts";
import { eventPhrases, isBookkeeping, publicEvent } from "../../team/describe.ts";
import type { TeamEvent } from "../../team/events.ts";
import { isMail } from "../../team/mail/state.ts";
import { readLog } from "../log.ts";
import type { Session } from "../session.ts";
import { requireScope } from "../tool.ts";
import { defineQuery, position } from "./query.ts";

const PAGE_SIZE = 100;
const EVENTS_PER_READ = 2_000;

const input = z.strictObject({
  /** Starts of event types, such as `task`. None means all. */
  types: z.array(z.string().regex(/^[a-z_.]+$/)).default([]),
  /** Leaves out the events that only keep Crewline's own records. */
  brief: z.boolean().optional(),
  /** Who did it, got it, or is named as its member or assignee. */
  member: z.string().optional(),
  /** Every word must occur, in any case. */
  search: z.string().max(200).default(""),
  after: position.default(0),
  through: position.optional(),
});

type FeedQuery = z.output<typeof input>;

export interface FeedPage {
  /** Newest first. */
  events: TeamEvent[];
  hasOlder: boolean;
}

function involves(event: TeamEvent, name: string): boolean {
  return (
    event.actor === name ||
    (isMail(event) && event.to.includes(name)) ||
    ("member" in event && event.member === name) ||
    ("assignee" in event && event.assignee === name)
  );
}

/** Returns a function that parses a stored event if it matches. To save time, it first looks at the JSON as text. */
function matcher({ types, brief, member, search: typed }: FeedQuery): (json: string) => TeamEvent | undefined {
  const words = typed.toLowerCase().match(/\S+/g) ?? [];
  const stored = [...words, member ?? ""].map((word) => JSON.stringify(word).slice(1, -1)).filter(Boolean);
  return (json) => {
    if (types.length > 0 && !types.some((type) => json.includes(`"type":"${type}`))) return undefined;
    const lower = stored.length > 0 ? json.toLowerCase() : json;
    if (!stored.every((word) => lower.includes(word))) return undefined;
    const event = publicEvent(decode(json));
    if (types.length > 0 && !types.some((type) => event.type.startsWith(type))) return undefined;
    if (brief && isBookkeeping(event)) return undefined;
    if (member && !involves(event, member)) return undefined;
    const text = words.length > 0 ? [event.actor, event.type, ...eventPhrases(event)].join("\n").toLowerCase() : "";
    return words.every((word) => text.includes(word)) ? event : undefined;
  };
}

async function search(session: Session, query: FeedQuery): Promise<FeedPage> {
  const { identity, team } = session;
  const isOnlyMail = query.types.length > 0 && query.types.every((type) => type === "message" || type === "notice");
  if (!isOnlyMail) requireScope(session, readLog);
  const match = matcher(query);
  const last = await session.read(({ state }) => Math.min(state.seq, query.through ?? Infinity));
  const events: TeamEvent[] = [];
  for (let end = last; end > query.after; end -= EVENTS_PER_READ) {
    const start = Math.max(query.after, end - EVENTS_PER_READ);
    for (const json of (await team.store.after(start, end - start)).reverse()) {
      const event = match(json);
      if (!event || !(identity.scope === "operator" || involves(event, identity.name))) continue;
      if (events.length === PAGE_SIZE) return { events, hasOlder: true };
      events.push(event);
    }
    await yieldToOthers();
  }
  return { events, hasOlder: false };
}

export const searchLog = defineQuery({
  name: "search_log",
  description: "The newest matching events. An operator searches the whole log, and anyone else only their own mail.",
  input,
  scope: "member",
  run: ({ session }, query) => search(session, query),
});
