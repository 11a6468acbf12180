import type { JSONRPCMessage, RequestId } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";

function flushed(): Promise<void> {
  return new Promise((resolve, reject) => process.stdout.write("", (error) => (error ? reject(error) : resolve())));
}

/** The stdio transport, which also tells whether a result was written out, and reports late cancellations. */
export class ReceiptTransport extends StdioServerTransport {
  readonly #unsent = new Map<RequestId, (isWritten: boolean | Promise<boolean>) => void>();
  /** The SDK ignores the cancellation of a call that it has answered. This hears them all. */
  onCancelled: ((id: unknown) => void) | undefined;
  onClosed: (() => void) | undefined;

  /** Resolves to whether the result of request `id` was written out. The SDK sends none once `cancelled` fires. */
  written(id: RequestId, cancelled: AbortSignal): Promise<boolean> {
    if (cancelled.aborted) return Promise.resolve(false);
    return new Promise((resolve) => {
      this.#unsent.set(id, resolve);
      cancelled.addEventListener("abort", () => this.#unsent.delete(id) && resolve(false));
    });
  }

  override async start(): Promise<void> {
    const forward = this.onmessage;
    this.onmessage = (message: JSONRPCMessage): void => {
      if ("method" in message && message.method === "notifications/cancelled") {
        this.onCancelled?.(message.params?.requestId);
      }
      forward?.(message);
    };
    await super.start();
  }

  override send(message: JSONRPCMessage): Promise<void> {
    const sending = super.send(message);
    const id = "method" in message ? undefined : message.id;
    const resolve = id === undefined ? undefined : this.#unsent.get(id);
    if (id === undefined || !resolve) return sending;
    this.#unsent.delete(id);
    // Most writes to a pipe are over at once.
    const arrived = sending.then(() =>
      process.stdout.writableLength > 0 || !process.stdout.writable ? flushed() : undefined,
    );
    resolve(
      arrived.then(
        () => "result" in message,
        () => false,
      ),
    );
    return sending;
  }

  override async close(): Promise<void> {
    await super.close();
    this.onClosed?.();
  }
}
