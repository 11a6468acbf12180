import { REQUEST_NOTICES } from "../team/mail/backlog.ts";
import { isMail, type MailEvent } from "../team/mail/state.ts";
import { type Need, needsOf } from "../team/report/needs.ts";
import { findMember } from "../team/roster/lookup.ts";
import type { Member } from "../team/roster/state.ts";
import { subject } from "../team/subjects.ts";
import { heldLocks } from "./presence.ts";
import type { TeamJournal } from "./team-journal.ts";

/** Each of these announces a request or a review, which is listed by itself for as long as it is open. */
const ANNOUNCEMENTS = [...REQUEST_NOTICES, "review-escalated", "task-review-request"];

/** The member's unread mail from after event `after` up to its last, without the notices that only announce a need. */
export async function unreadMail(
  team: TeamJournal,
  { name, mailbox }: Member,
  after = mailbox.delivered.after,
): Promise<MailEvent[]> {
  if (after >= mailbox.last) return [];
  return (await team.history(subject.mailbox(name), after))
    .filter(isMail)
    .filter((mail) => mail.seq <= mailbox.last && (mail.type === "message.sent" || !ANNOUNCEMENTS.includes(mail.kind)));
}

/** What waits for one person. Looking delivers no mail, and each look reads only the mail that is new. */
export class PersonView {
  readonly #team: TeamJournal;
  readonly #name: string;
  #unread: MailEvent[] = [];
  /** `#unread` covers the events after `from`, up to `to`. */
  #read = { from: Infinity, to: 0 };

  constructor(team: TeamJournal, name: string) {
    this.#team = team;
    this.#name = name;
  }

  async look(): Promise<{ needs: Need[]; unread: MailEvent[] }> {
    const team = this.#team;
    const held = await heldLocks(team);
    const me = await team.peek(({ state }) => findMember(state, this.#name));
    const unread = await this.#unreadOf(me);
    return { needs: await team.peek(({ state }) => needsOf(state, me, held, unread)), unread };
  }

  async #unreadOf(me: Member): Promise<MailEvent[]> {
    const from = me.mailbox.delivered.after;
    // Mail that was marked unread again has to be read anew.
    const isKnown = from >= this.#read.from;
    const added = await unreadMail(this.#team, me, isKnown ? Math.max(from, this.#read.to) : from);
    this.#unread = [...(isKnown ? this.#unread.filter(({ seq }) => seq > from) : []), ...added];
    this.#read = { from, to: me.mailbox.last };
    return this.#unread;
  }
}
