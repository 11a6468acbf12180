import type { JSONRPCMessage, RequestId } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import type { Delivery } from "../../journal/mailbox.ts";
import { messageOf } from "../../team/refusal.ts";

/** How many answered calls are remembered in case their cancellation is still on its way. */
const REMEMBERED = 32;

function flushed(): Promise<void> {
  return new Promise((resolve, reject) => process.stdout.write("", (error) => (error ? reject(error) : resolve())));
}

/**
 * The stdio transport, plus what it alone can know: whether the client got a result. Mail counts as delivered once
 * its result is written out. A cancellation that crossed the result on the wire takes that back.
 */
export class ReceiptTransport extends StdioServerTransport {
  readonly #unsent = new Map<RequestId, Delivery>();
  readonly #sent = new Map<RequestId, Delivery>();
  #bookkeeping: Promise<void> = Promise.resolve();
  #onClosed: (() => void) | undefined;

  /** Resolves once what is known so far about deliveries is in the journal. */
  get settled(): Promise<void> {
    return this.#bookkeeping;
  }

  whenClosed(callback: () => void): void {
    this.#onClosed = callback;
  }

  /** Ties mail to the result that is about to be sent for request `id`. */
  carry(id: RequestId, delivery: Delivery, cancelled: AbortSignal): void {
    this.#unsent.set(id, delivery);
    const drop = (): void => {
      if (this.#unsent.delete(id)) this.#record(() => delivery.drop());
    };
    if (cancelled.aborted) drop();
    else cancelled.addEventListener("abort", drop);
  }

  override async start(): Promise<void> {
    const forward = this.onmessage;
    this.onmessage = (message: JSONRPCMessage): void => {
      if ("method" in message && message.method === "notifications/cancelled") this.#retract(message.params?.requestId);
      forward?.(message);
    };
    await super.start();
  }

  override send(message: JSONRPCMessage): Promise<void> {
    const sending = super.send(message);
    const id = "method" in message ? undefined : message.id;
    const delivery = id === undefined ? undefined : this.#unsent.get(id);
    if (id === undefined || !delivery) return sending;
    this.#unsent.delete(id);
    this.#sent.set(id, delivery);
    const [oldest] = this.#sent.keys();
    if (this.#sent.size > REMEMBERED && oldest !== undefined) this.#sent.delete(oldest);
    const arrived = sending.then(flushed).then(
      () => "result" in message,
      () => false,
    );
    this.#record(async () => ((await arrived) ? delivery.confirm() : delivery.drop()));
    return sending;
  }

  override async close(): Promise<void> {
    await super.close();
    this.#onClosed?.();
  }

  #retract(id: unknown): void {
    const delivery = this.#sent.get(id as RequestId);
    if (this.#sent.delete(id as RequestId) && delivery) this.#record(() => delivery.retract());
  }

  #record(step: () => Promise<void>): void {
    this.#bookkeeping = this.#bookkeeping.then(step).catch((error) => console.error(messageOf(error)));
  }
}
