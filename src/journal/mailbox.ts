import { LONG_BACKLOG } from "../team/mail/backlog.ts";
import type { Mail } from "../team/mail/envelope.ts";
import { MailPage } from "../team/mail/page.ts";
import { markDelivered, markUnread } from "../team/mail/rules.ts";
import { type Cursor, hasUnread, isFromPerson, isMail, type MailEvent } from "../team/mail/state.ts";
import { findMember } from "../team/roster/lookup.ts";
import { lockName } from "../team/roster/presence.ts";
import { subject } from "../team/subjects.ts";
import type { ProcessLock } from "./store.ts";
import type { TeamJournal } from "./team-journal.ts";

/**
 * Mail on its way to a member. Until it is confirmed or dropped, no other route shows that member anything,
 * and if this process dies the mail is simply still unread.
 */
export class Delivery {
  readonly mail: readonly Mail[];
  /** Whether unread mail did not fit. */
  readonly hasMore: boolean;
  readonly from: Cursor;
  readonly #to: Cursor;
  readonly #team: TeamJournal;
  readonly #member: string;
  readonly #lock: ProcessLock;

  private constructor(team: TeamJournal, member: string, taken: ProcessLock, page: UnreadPage) {
    this.#team = team;
    this.#member = member;
    this.#lock = taken;
    ({ mail: this.mail, hasMore: this.hasMore, from: this.from, to: this.#to } = page);
  }

  /** The member's next unread mail, up to `bytes` of envelopes. Undefined if there is none or another route has it. */
  static async take(team: TeamJournal, member: string, bytes: number): Promise<Delivery | undefined> {
    const taken = await team.store.tryLock(lockName.mail(member));
    if (!taken) return undefined;
    let page: UnreadPage | undefined;
    try {
      page = await readUnread(team, member, bytes);
    } finally {
      if (!page?.mail.length) await taken.release();
    }
    return page?.mail.length ? new Delivery(team, member, taken, page) : undefined;
  }

  /** Call on evidence that the client has the mail. */
  async confirm(): Promise<void> {
    try {
      await this.#team.write(this.#member, (draft) => markDelivered(draft, this.#member, this.#to));
    } finally {
      await this.#lock.release();
    }
  }

  /** Leaves the mail unread. */
  drop(): Promise<void> {
    return this.#lock.release();
  }

  /** Takes a confirmation back, when the client turns out to have thrown the mail away. */
  async retract(): Promise<void> {
    await this.#team.write(this.#member, (draft) => markUnread(draft, this.#member, this.from));
  }
}

export interface UnreadPage {
  mail: Mail[];
  from: Cursor;
  to: Cursor;
  hasMore: boolean;
}

/** A mailbox's events after `after`. Batches start small and double, so that little more is read than is used. */
async function* mailAfter(team: TeamJournal, name: string, after: number, last: number): AsyncGenerator<MailEvent[]> {
  for (let position = after, limit = 4; position < last; limit = Math.min(limit * 2, 1_024)) {
    const events = (await team.history(subject.mailbox(name), position, limit)).filter(isMail);
    yield events;
    position = events.at(-1)?.seq ?? last;
  }
}

async function fill(team: TeamJournal, name: string, last: number, page: MailPage, mayFold: boolean): Promise<void> {
  const { after } = page.to;
  let isLong: boolean | undefined;
  for await (const events of mailAfter(team, name, after, last)) {
    const hasMore = (events.at(-1)?.seq ?? last) < last;
    isLong ??= mayFold && hasMore && (await team.store.count(subject.mailbox(name), after)) > LONG_BACKLOG;
    if (!(await team.peek((view) => events.every((event) => page.add(view, event, isLong === true))))) return;
  }
}

async function putPersonFirst(team: TeamJournal, name: string, last: number, page: MailPage): Promise<void> {
  for await (const events of mailAfter(team, name, page.to.person ?? page.to.after, last)) {
    if (!events.filter(isFromPerson).every((event) => page.addAhead(event))) return;
  }
}

/** The caller has the mailbox's lock. `start` skips mail that it already has under way. */
export async function readUnread(
  team: TeamJournal,
  name: string,
  bytes: number,
  start?: Cursor,
): Promise<UnreadPage | undefined> {
  const member = await team.read(({ state }) => findMember(state, name));
  if (!hasUnread(member)) return undefined;
  const { delivered, last, lastFromPerson = 0 } = member.mailbox;
  const from = start ?? delivered;
  // A program that takes any amount gets each routine notice as it was sent.
  const mayFold = bytes < Infinity;
  let page = new MailPage(from, bytes);
  await fill(team, name, last, page, mayFold);
  if (lastFromPerson > (page.to.person ?? page.to.after) && from.offset === 0) {
    page = new MailPage(from, bytes);
    await putPersonFirst(team, name, lastFromPerson, page);
    await fill(team, name, last, page, mayFold);
  }
  return { mail: await team.peek((view) => page.contents(view)), from, to: page.to, hasMore: page.to.after < last };
}

export function countUnread(
  team: TeamJournal,
  member: { name: string; mailbox: { delivered: Cursor } },
): Promise<number> {
  return team.store.count(subject.mailbox(member.name), member.mailbox.delivered.after);
}
