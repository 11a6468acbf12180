import { setTimeout as sleep } from "node:timers/promises";
import type { EventOf } from "../../team/events.ts";
import { cancelCall } from "../../team/mail/rules.ts";
import { hasUnread } from "../../team/mail/state.ts";
import { lockName } from "../../team/roster/presence.ts";
import type { Session } from "../../tools/session.ts";
import { Calls, type RunningCall } from "../calls.ts";

/** A cancellation has a connection of its own, so it can arrive this much earlier than its call. */
const OVERTAKING_MS = 1_000;
const RECEIPT_PATIENCE_MS = 500;

/**
 * The calls of a member that may use several servers. A 2026 client cancels by hanging up. A 2025 client stays
 * connected and sends a notification, perhaps to another server, so one that finds no call here goes into the journal.
 */
export class HttpCalls extends Calls {
  readonly #session: Session;
  readonly #cancelledEarly = new Set<string>();

  constructor(session: Session) {
    super();
    this.#session = session;
  }

  /** For a cancellation that came to this server. If the call is not here, the journal passes it to the others. */
  async cancelAnywhere(key: string): Promise<void> {
    if (!this.cancel(key)) await this.#session.write((draft) => cancelCall(draft, key));
  }

  /** For a cancellation that any server has stored in the journal. */
  onCancelled({ call, seq }: EventOf<"call.cancelled">): void {
    if (call === undefined) this.stopWaitsBefore(seq);
    else this.cancel(call);
  }

  override cancel(key: string): boolean {
    if (super.cancel(key)) return true;
    this.#cancelledEarly.add(key);
    setTimeout(() => this.#cancelledEarly.delete(key), OVERTAKING_MS).unref();
    return false;
  }

  protected override async prepare(call: RunningCall, hasEndedWait: boolean): Promise<void> {
    const session = this.#session;
    if (this.#cancelledEarly.delete(call.key)) call.stop.abort(null);
    if (call.waitsFrom !== undefined) {
      const isElsewhere = !hasEndedWait && (await session.isHeld(lockName.listening));
      call.waitsFrom = await (isElsewhere
        ? session.write((draft) => cancelCall(draft))
        : session.peek(({ state }) => state.seq));
    }
    await this.settled;
    // Another server may still be confirming the mail of the client's last call, and holds the mailbox until it has.
    if (!(await session.peek((_view, me) => hasUnread(me) && !me.run))) return;
    const deadline = performance.now() + RECEIPT_PATIENCE_MS;
    while ((await session.isHeld(lockName.mail)) && performance.now() < deadline) await sleep(5);
  }
}
