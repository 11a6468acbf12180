import type { CallToolRequest, CallToolResult } from "@modelcontextprotocol/server";
import type { Delivery } from "../journal/mailbox.ts";
import { messageOf } from "../team/refusal.ts";
import type { Session } from "../tools/session.ts";
import { waitForChange } from "../tools/wait-for-change.ts";
import { answer, refusalResult } from "./answer.ts";
import { type Client, defaultWaitSeconds } from "./clients.ts";

/** An answered call is remembered in case its cancellation is still on its way: this many, for this long. */
const REMEMBERED_CALLS = 64;
const REMEMBERED_MS = 60_000;

/** What a transport knows about one call. */
export interface Exchange {
  /** Names the call, here and in a cancellation. */
  key: string;
  /** Resolves when the response is over: to true if all of it went out to a client that was still listening. */
  written: Promise<boolean>;
  caller: Client;
  /** Text to put before the result. */
  preface?: string;
}

export interface RunningCall {
  key: string;
  stop: AbortController;
  /** For a wait: the journal's position when it began, if that is known. */
  waitsFrom?: number;
}

/**
 * One client's calls, and whether their mail got there. Mail counts as delivered once its response is written out.
 * A cancellation that crossed the response on the wire takes that back.
 */
export class Calls {
  readonly #running = new Set<RunningCall>();
  readonly #answered = new Map<string, { delivery: Delivery; at: number }>();
  #bookkeeping: Promise<void> = Promise.resolve();

  /** Resolves once what is known so far about deliveries is in the journal. */
  get settled(): Promise<void> {
    return this.#bookkeeping;
  }

  async answer(session: Session, request: CallToolRequest["params"], exchange: Exchange): Promise<CallToolResult> {
    const { key, written, caller, preface } = exchange;
    const call: RunningCall = { key, stop: new AbortController() };
    const { signal } = call.stop;
    // A new wait ends the last: some clients abandon a call without saying so, and that one would swallow mail.
    const isWait = request.name === waitForChange.name;
    const hasEndedWait = isWait && this.stopWaitsBefore(Infinity);
    if (isWait) call.waitsFrom = Number.MAX_SAFE_INTEGER;
    this.#running.add(call);
    this.#answered.delete(key);
    void written.then(() => this.#running.has(call) && call.stop.abort(null));
    try {
      await this.prepare(call, hasEndedWait);
      const options = { signal, caller, preface, defaultWaitSeconds: defaultWaitSeconds(caller) };
      const { result, delivery } = await answer(session, request, options);
      if (delivery && signal.aborted) this.#record(() => delivery.drop());
      else if (delivery) this.#confirmOnceWritten(key, delivery, written);
      return result;
    } catch (error) {
      return refusalResult(error);
    } finally {
      this.#running.delete(call);
    }
  }

  /** Stops the call, or takes back the mail that it was answered with. Returns whether it was running. */
  cancel(key: string): boolean {
    if (this.#stop((call) => call.key === key)) return true;
    const answered = this.#answered.get(key);
    if (answered && performance.now() - answered.at < REMEMBERED_MS) {
      this.#record(async () => this.#forget(key, answered.delivery) && answered.delivery.retract());
    }
    return false;
  }

  /** Ends the waits that began before event `seq`. Returns whether there were any. */
  stopWaitsBefore(seq: number): boolean {
    return this.#stop(({ waitsFrom = Infinity }) => waitsFrom < seq);
  }

  /** Runs before each call. It waits until the last call's mail is confirmed, since until then no other mail can be taken. */
  protected prepare(_call: RunningCall, _hasEndedWait: boolean): Promise<void> {
    return this.#bookkeeping;
  }

  #stop(isMeant: (call: RunningCall) => boolean): boolean {
    const calls = [...this.#running].filter(isMeant);
    for (const { stop } of calls) stop.abort(null);
    return calls.length > 0;
  }

  #confirmOnceWritten(key: string, delivery: Delivery, written: Promise<boolean>): void {
    this.#answered.set(key, { delivery, at: performance.now() });
    const [oldest] = this.#answered.keys();
    if (this.#answered.size > REMEMBERED_CALLS && oldest !== undefined) this.#answered.delete(oldest);
    this.#record(async () => {
      if (await written) return delivery.confirm();
      this.#forget(key, delivery);
      return delivery.drop();
    });
  }

  #forget(key: string, delivery: Delivery): boolean {
    return this.#answered.get(key)?.delivery === delivery && this.#answered.delete(key);
  }

  #record(step: () => Promise<unknown>): void {
    this.#bookkeeping = this.#bookkeeping.then(step).then(
      () => {},
      (error) => console.error(messageOf(error)),
    );
  }
}
