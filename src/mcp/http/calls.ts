import { setTimeout as sleep } from "node:timers/promises";
import type { CallToolRequest, CallToolResult } from "@modelcontextprotocol/server";
import type { Delivery } from "../../journal/mailbox.ts";
import type { EventOf } from "../../team/events.ts";
import { hasUnread } from "../../team/mail/state.ts";
import { messageOf } from "../../team/refusal.ts";
import { lockName } from "../../team/roster/presence.ts";
import type { Session } from "../../tools/session.ts";
import { waitForChange } from "../../tools/wait-for-change.ts";
import { answer, refusalResult } from "../answer.ts";
import { type Client, defaultWaitSeconds } from "../clients.ts";

/** How long after its answer a call's cancellation may still be on its way. */
const CROSSING_MS = 60_000;
/** How far a cancellation, which has a connection of its own, may get ahead of its call. */
const OVERTAKING_MS = 1_000;
const RECEIPT_PATIENCE_MS = 500;

export interface Exchange {
  /** Names the call, here and in a cancellation. */
  key: string;
  /** Resolves when the response is over: to true if all of it went out to a client that was still connected. */
  written: Promise<boolean>;
  caller: Client;
}

interface Running {
  key: string;
  stop: AbortController;
  /** For a wait: the journal's position when it began. */
  waitsFrom?: number;
}

/**
 * One member's calls at this server, and whether their mail got there. Mail counts as delivered once its response
 * is written out. A 2026 client cancels by hanging up. A 2025 client stays connected and sends a notification,
 * perhaps to another server, so a cancellation that finds no call here is passed on through the journal.
 */
export class Calls {
  readonly #session: Session;
  readonly #running = new Set<Running>();
  readonly #answered = new Map<string, Delivery>();
  readonly #cancelledEarly = new Set<string>();
  #bookkeeping: Promise<void> = Promise.resolve();

  constructor(session: Session) {
    this.#session = session;
  }

  /** Resolves once what is known so far about deliveries is in the journal. */
  get settled(): Promise<void> {
    return this.#bookkeeping;
  }

  async answer(request: CallToolRequest["params"], exchange: Exchange): Promise<CallToolResult> {
    const { key, written, caller } = exchange;
    const call: Running = { key, stop: new AbortController() };
    const { signal } = call.stop;
    this.#running.add(call);
    this.#answered.delete(key);
    if (this.#cancelledEarly.delete(key)) call.stop.abort(null);
    void written.then(() => call.stop.abort(null));
    try {
      if (request.name === waitForChange.name) await this.#beginWait(call);
      await this.#awaitReceipts();
      const options = { signal, caller, defaultWaitSeconds: defaultWaitSeconds(caller) };
      const { result, delivery } = await answer(this.#session, request, options);
      if (delivery && signal.aborted) this.#record(() => delivery.drop());
      else if (delivery) this.#carry(key, delivery, written);
      return result;
    } catch (error) {
      return refusalResult(error);
    } finally {
      this.#running.delete(call);
    }
  }

  /** The client said so to this server. */
  async cancel(call: string): Promise<void> {
    if (!this.#cancel(call)) await this.#session.write((draft) => draft.emit({ type: "call.cancelled", call }));
  }

  /** The client said so to some server. */
  hear({ call, seq }: EventOf<"call.cancelled">): void {
    if (call === undefined) this.#stopWaitsBefore(seq);
    else this.#cancel(call);
  }

  stopWaits(): void {
    this.#stopWaitsBefore(Infinity);
  }

  #stopWaitsBefore(seq: number): boolean {
    return this.#stop(({ waitsFrom = Infinity }) => waitsFrom < seq);
  }

  #stop(isMeant: (call: Running) => boolean): boolean {
    const calls = [...this.#running].filter(isMeant);
    for (const { stop } of calls) stop.abort(null);
    return calls.length > 0;
  }

  /** Returns whether the call was running here. */
  #cancel(key: string): boolean {
    if (this.#stop((call) => call.key === key)) return true;
    this.#cancelledEarly.add(key);
    setTimeout(() => this.#cancelledEarly.delete(key), OVERTAKING_MS).unref();
    const delivery = this.#answered.get(key);
    if (delivery) this.#record(async () => this.#forget(key, delivery) && delivery.retract());
    return false;
  }

  /** A new wait ends the last, at whichever server: a client may have abandoned it, and it would swallow mail. */
  async #beginWait(call: Running): Promise<void> {
    const session = this.#session;
    const wasHere = this.#stopWaitsBefore(Infinity);
    call.waitsFrom = Number.MAX_SAFE_INTEGER;
    const isElsewhere = !wasHere && (await this.#isHeld(lockName.listening));
    call.waitsFrom = isElsewhere
      ? await session.write((draft) => draft.emit({ type: "call.cancelled" }).seq)
      : await session.peek(({ state }) => state.seq);
  }

  /** The client's next call can outrun the receipt for its last, here or elsewhere, and would then be shown no mail. */
  async #awaitReceipts(): Promise<void> {
    await this.#bookkeeping;
    if (!(await this.#session.peek((_view, me) => hasUnread(me) && !me.run))) return;
    const deadline = performance.now() + RECEIPT_PATIENCE_MS;
    while ((await this.#isHeld(lockName.mail)) && performance.now() < deadline) await sleep(5);
  }

  async #isHeld(holdOf: (member: string) => string): Promise<boolean> {
    const { team, identity } = this.#session;
    return (await team.store.held([holdOf(identity.name)])).size > 0;
  }

  #carry(key: string, delivery: Delivery, written: Promise<boolean>): void {
    this.#answered.set(key, delivery);
    setTimeout(() => this.#forget(key, delivery), CROSSING_MS).unref();
    this.#record(async () => {
      if (await written) return delivery.confirm();
      this.#forget(key, delivery);
      return delivery.drop();
    });
  }

  #forget(key: string, delivery: Delivery): boolean {
    return this.#answered.get(key) === delivery && this.#answered.delete(key);
  }

  #record(step: () => Promise<unknown>): void {
    this.#bookkeeping = this.#bookkeeping.then(step).then(
      () => {},
      (error) => console.error(messageOf(error)),
    );
  }
}
