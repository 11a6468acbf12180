import { setTimeout as sleep } from "node:timers/promises";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { restoreFromCopies } from "../../journal/variables.ts";
import { messageOf } from "../../team/refusal.ts";
import { toolsLock } from "../../team/runs/status.ts";
import { type JoinOptions, openUnseated } from "../../tools/session.ts";
import { createServer } from "../server.ts";
import { StdioClient } from "./client.ts";
import { ReceiptTransport } from "./transport.ts";

/** Claude Code kills a server about half a second after asking it to go. */
const CLOSING_MS = 400;

/** Serves one client on stdin and stdout, and ends the process when that client goes or a signal asks. */
export async function serveOverStdio(options: JoinOptions = {}): Promise<never> {
  restoreFromCopies(process.env);
  const session = await openUnseated(options);
  if (session.identity.tokenHash && (await session.peek((_view, me) => me.run))) await session.tryLock(toolsLock);
  const closing = new AbortController();
  const transport = new ReceiptTransport(process.stdin, process.stdout);
  const client = new StdioClient(session, transport, closing.signal);
  const server = serveStdio(() => createServer(client), {
    transport,
    onerror: (error) => console.error(messageOf(error)),
  });
  await new Promise<void>((resolve) => {
    transport.onClosed = resolve;
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => resolve());
  });
  closing.abort();
  const closed = server.close().then(() => client.close());
  await Promise.race([closed, sleep(CLOSING_MS)]).catch(() => {});
  process.exit(0);
}
