import { type Mail, pack } from "../team/mail/envelope.ts";
import { markDelivered, markUnread } from "../team/mail/rules.ts";
import { type Cursor, hasUnread, isMail } from "../team/mail/state.ts";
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

  private constructor(team: TeamJournal, member: string, taken: ProcessLock, packed: Packed) {
    this.#team = team;
    this.#member = member;
    this.#lock = taken;
    ({ mail: this.mail, hasMore: this.hasMore, from: this.from, to: this.#to } = packed);
  }

  /** The member's next unread mail, up to `bytes` of envelopes. Undefined if there is none or another route has it. */
  static async take(team: TeamJournal, member: string, bytes: number): Promise<Delivery | undefined> {
    const taken = await team.store.tryLock(lockName.mail(member));
    if (!taken) return undefined;
    let packed: Packed | undefined;
    try {
      packed = await readUnread(team, member, bytes);
    } finally {
      if (!packed?.mail.length) await taken.release();
    }
    return packed?.mail.length ? new Delivery(team, member, taken, packed) : undefined;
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

export interface Packed {
  mail: Mail[];
  from: Cursor;
  to: Cursor;
  hasMore: boolean;
}

/** The caller holds the mailbox. `start` skips mail that it already has under way. */
export async function readUnread(
  team: TeamJournal,
  name: string,
  bytes: number,
  start?: Cursor,
): Promise<Packed | undefined> {
  const member = await team.read(({ state }) => findMember(state, name));
  if (!hasUnread(member)) return undefined;
  const from = start ?? member.mailbox.delivered;
  const packed: Packed = { mail: [], from, to: from, hasMore: true };
  // Pages start small and double, so that neither long nor many messages make it read far more than fits.
  for (let limit = 4, room = bytes; packed.hasMore; limit = Math.min(limit * 2, 1_024)) {
    const events = (await team.history(subject.mailbox(name), packed.to.after, limit)).filter(isMail);
    const page = pack(events, packed.to, room, packed.mail.length === 0);
    packed.mail.push(...page.mail);
    packed.to = page.to;
    packed.hasMore = page.to.after < member.mailbox.last;
    room = page.room;
    if (page.to.after !== events.at(-1)?.seq) break;
  }
  return packed;
}

export function countUnread(
  team: TeamJournal,
  member: { name: string; mailbox: { delivered: Cursor } },
): Promise<number> {
  return team.store.count(subject.mailbox(member.name), member.mailbox.delivered.after);
}
