import type { View } from "../draft.ts";
import { isOvertaken, SUMMARY_BYTES, summaryOf } from "./backlog.ts";
import { isForDigest, withDigest } from "./digest.ts";
import { fit, type Mail, sizeOf } from "./envelope.ts";
import { type Cursor, isFromPerson, type MailEvent } from "./state.ts";

/** The mail for one result or push: as much as fits in so many bytes. Only its first message is ever split. */
export class MailPage {
  readonly #mail: Mail[] = [];
  readonly #overtaken: MailEvent[] = [];
  readonly #mayFold: boolean;
  readonly #routine: Mail[] = [];
  #room: number;
  #after: number;
  #offset: number;
  #person: number;

  constructor({ after, offset, person = 0 }: Cursor, bytes: number) {
    this.#mayFold = bytes < Infinity;
    this.#room = bytes;
    this.#after = after;
    this.#offset = offset;
    this.#person = person;
  }

  /** Where the mailbox stands once this page is delivered. */
  get to(): Cursor {
    return { after: this.#after, offset: this.#offset, ...(this.#person > this.#after && { person: this.#person }) };
  }

  /** Puts a later message of the person's ahead of the backlog. Returns whether it fitted. */
  addAhead(event: MailEvent): boolean {
    const mail = fit(event, 0, this.#room, false);
    if (!mail) return false;
    this.#show(mail);
    this.#person = event.seq;
    return true;
  }

  /** Takes the next event in the mailbox. Returns whether all of it fitted. */
  add({ state }: View, event: MailEvent, isBacklogLong: boolean): boolean {
    if (this.#offset === 0 && isOvertaken(state, event, isBacklogLong)) {
      const needed = this.#overtaken.length === 0 ? SUMMARY_BYTES : 0;
      if (needed > this.#room) return false;
      this.#room -= needed;
      this.#overtaken.push(event);
    } else if (!isFromPerson(event) || event.seq > this.#person) {
      const mail = fit(event, this.#offset, this.#room, this.#mail.length + this.#overtaken.length === 0);
      if (!mail) return false;
      this.#show(mail);
      if (this.#mayFold && isForDigest(event) && !mail.part) this.#routine.push(mail);
      this.#offset += mail.content.length;
      if (this.#offset < event.content.length) return false;
    }
    this.#after = event.seq;
    this.#offset = 0;
    return true;
  }

  /** The messages, and last the summary of any notices that were overtaken. */
  contents(view: View): Mail[] {
    const summary = summaryOf(view, this.#overtaken);
    return [...withDigest(this.#mail, this.#routine), ...(summary ? [summary] : [])];
  }

  #show(mail: Mail): void {
    this.#mail.push(mail);
    this.#room -= sizeOf(mail);
  }
}
