import { setTimeout as sleep } from "node:timers/promises";
import { vendorOfClient } from "../agents/vendors/index.ts";
import type { Terminal } from "../agents/vendors/vendor.ts";
import type { ProcessLock } from "../journal/store.ts";
import { messageId } from "../team/mail/envelope.ts";
import { hasWakingMail } from "../team/mail/state.ts";
import { lockName } from "../team/roster/presence.ts";
import type { Session } from "../tools/session.ts";
import type { Client } from "./clients.ts";

/** Time for a wait in flight to take the mail itself, and for a burst of mail to become one notice. */
const SETTLE_MS = 250;
/** A notice that was ignored or lost is repeated for newer mail, but no sooner than this. */
const REPEAT_MS = 30_000;

interface Waiting {
  /** The newest message that should wake the member. */
  readonly newest: number;
  readonly notice: string;
}

/** Tells the terminal that a person has open that mail is waiting. The mail itself only ever travels in tool results. */
class TerminalWaker {
  readonly #session: Session;
  readonly #terminal: Terminal;
  #listening: ProcessLock | undefined;
  #last = { newest: 0, at: -Infinity };

  constructor(session: Session, terminal: Terminal) {
    this.#session = session;
    this.#terminal = terminal;
  }

  async run(closing: AbortSignal): Promise<void> {
    try {
      await this.#session.team.until(() => this.#step(closing), closing);
    } finally {
      // From here on, senders are told that this member is not woken.
      await this.#listening?.release();
    }
  }

  async #step(closing: AbortSignal): Promise<undefined> {
    // A running wait has this lock, so it may take several tries.
    if (!this.#listening || this.#listening.lost?.aborted) {
      this.#listening = await this.#session.tryLock(lockName.listening);
    }
    if (!(await this.#waiting())) return;
    await sleep(SETTLE_MS, undefined, { signal: closing });
    if (!(await this.#terminal.isReady())) return;
    const isInFlight = await this.#session.isHeld(lockName.mail);
    const waiting = isInFlight ? undefined : await this.#waiting();
    if (!waiting) return;
    await this.#terminal.notify(waiting.notice);
    this.#last = { newest: waiting.newest, at: performance.now() };
  }

  #waiting(): Promise<Waiting | undefined> {
    return this.#session.team.read(({ state, words }) => {
      const member = state.members.get(this.#session.identity.name);
      if (!member || member.left || !hasWakingMail(member)) return undefined;
      const { lastWaking: newest, delivered } = member.mailbox;
      const isAnswered = delivered.after >= this.#last.newest;
      const isDue = newest > this.#last.newest && (isAnswered || performance.now() - this.#last.at > REPEAT_MS);
      // The id also keeps Claude Code from dropping the notice as a repeat.
      return isDue ? { newest, notice: words.mailWaiting(messageId(newest)) } : undefined;
    });
  }
}

/** Tells `client` of its member's mail until `closing` fires, if there is a way to. */
export async function wakeTerminalOnMail(session: Session, client: Client, closing: AbortSignal): Promise<void> {
  // The supervisor brings a launched teammate its mail.
  if (await session.read((_view, me) => me.run)) return;
  const terminal = await (await vendorOfClient(client.name)?.load())?.vendor.terminal?.(client.meta);
  if (terminal) await new TerminalWaker(session, terminal).run(closing);
}
