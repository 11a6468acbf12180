import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { messageOf, Refusal } from "../team/refusal.ts";

export interface Listener {
  /** The port that was asked for or, for 0, the one that the system picked. */
  port: number;
  /** Stops listening and ends every connection, open streams included. */
  close(): Promise<void>;
}

/** Serves a fetch handler, such as a Hono app's, over HTTP. */
export async function listen(
  fetch: Parameters<typeof getRequestListener>[0],
  { host, port }: { host: string; port: number },
): Promise<Listener> {
  const server = createServer(getRequestListener(fetch, { overrideGlobalObjects: false }));
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    const cause = `Cannot listen on ${host}:${port} (${messageOf(error)}).`;
    throw new Refusal("CANNOT_LISTEN", cause, "Choose another with --port; 0 picks a free one.");
  }
  return {
    port: (server.address() as AddressInfo).port,
    async close() {
      const closed = once(server.close(), "close");
      server.closeAllConnections();
      await closed;
    },
  };
}
