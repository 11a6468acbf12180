import type { EventOf, TeamEvent } from "../events.ts";
import { changeMember, type Member, USER } from "../roster/state.ts";
import type { TeamState } from "../state.ts";

export type MailEvent = EventOf<"message.sent" | "notice.sent">;

/** Everything up to event `after` is delivered, and so are the first `offset` characters of the next message. */
export interface Cursor {
  readonly after: number;
  readonly offset: number;
  /** The person's messages up to this later event are delivered too, since they went ahead of a backlog. */
  readonly person?: number;
}

/** Positions only, as sequence numbers. The mail itself stays in the journal. */
export interface Mailbox {
  readonly delivered: Cursor;
  readonly last: number;
  readonly lastWaking: number;
  readonly lastFromPerson?: number;
  /** When the member last reported anything: a message, a plan, a vote or a hand-in. */
  readonly lastSent: number;
}

export function isMail(event: TeamEvent): event is MailEvent {
  return event.type === "message.sent" || event.type === "notice.sent";
}

export function isFromPerson({ type, actor }: MailEvent): boolean {
  return type === "message.sent" && actor === USER;
}

export function isBefore(a: Cursor, b: Cursor): boolean {
  return (a.after - b.after || a.offset - b.offset || (a.person ?? 0) - (b.person ?? 0)) < 0;
}

export function hasUnread({ mailbox }: Member): boolean {
  return mailbox.last > mailbox.delivered.after;
}

export function hasWakingMail({ mailbox }: Member): boolean {
  return mailbox.lastWaking > mailbox.delivered.after || mailbox.delivered.offset > 0;
}

function changeMailbox(state: TeamState, name: string, change: Partial<Mailbox>): void {
  changeMember(state, name, ({ mailbox }) => ({ mailbox: { ...mailbox, ...change } }));
}

export function evolveMail(state: TeamState, event: TeamEvent): void {
  const { seq } = event;
  if (isMail(event)) {
    const arrival = {
      last: seq,
      ...(!event.quiet && { lastWaking: seq }),
      ...(isFromPerson(event) && { lastFromPerson: seq }),
    };
    for (const name of event.to) changeMailbox(state, name, arrival);
  }
  switch (event.type) {
    case "message.sent":
    case "task.completed":
    case "task.submitted":
    case "task.accepted":
    case "task.planned":
    case "task.voted":
      if (state.members.has(event.actor)) changeMailbox(state, event.actor, { lastSent: seq });
      break;
    case "mail.delivered":
    case "mail.returned":
      changeMailbox(state, event.member, {
        delivered: { after: event.after, offset: event.offset, ...(event.person && { person: event.person }) },
      });
      break;
  }
}
