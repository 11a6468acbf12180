import type { TeamJournal } from "../journal/team-journal.ts";
import { isMail, type MailEvent } from "../team/mail/state.ts";
import type { Member } from "../team/roster/state.ts";
import { subject } from "../team/subjects.ts";

const MOST_SHOWN = 50;

/** The page shows what these announce for as long as it is open, with the buttons to settle it. */
const SHOWN_AS_ITEMS = ["permission-request", "plan-request", "review-escalated", "task-review-request"];

function isWorthShowing(mail: MailEvent): boolean {
  return mail.type === "message.sent" || !SHOWN_AS_ITEMS.includes(mail.kind);
}

/** A member's oldest unread mail. Looking at it delivers nothing. */
export class Inbox {
  readonly #team: TeamJournal;
  #mail: MailEvent[] = [];
  #delivered = 0;
  #scanned = 0;

  constructor(team: TeamJournal) {
    this.#team = team;
  }

  async of({ name, mailbox }: Member): Promise<MailEvent[]> {
    if (mailbox.delivered.after !== this.#delivered) {
      this.#mail = [];
      this.#delivered = this.#scanned = mailbox.delivered.after;
    }
    while (this.#mail.length < MOST_SHOWN && this.#scanned < mailbox.last) {
      const page = await this.#team.history(subject.mailbox(name), this.#scanned, MOST_SHOWN);
      this.#mail.push(...page.filter(isMail).filter(isWorthShowing));
      this.#scanned = page.at(-1)?.seq ?? mailbox.last;
    }
    return this.#mail.slice(0, MOST_SHOWN);
  }
}
