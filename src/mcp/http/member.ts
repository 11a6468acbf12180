import { randomUUID } from "node:crypto";
import {
  createMcpHandler,
  InMemoryServerEventBus,
  type McpHttpHandler,
  type Server,
} from "@modelcontextprotocol/server";
import type { Context } from "hono";
import { streamSSE } from "hono/streaming";
import { isRecord } from "../../team/parse.ts";
import type { Session } from "../../tools/session.ts";
import { type Client, clientOf } from "../clients.ts";
import { createServer } from "../server.ts";
import { HttpCalls } from "./calls.ts";
import { Presence } from "./presence.ts";

const KEEP_ALIVE_MS = 15_000;
const TOOLS_CHANGED = JSON.stringify({ jsonrpc: "2.0", method: "notifications/tools/list_changed" });

/**
 * A 2025 client is given a session id that no server remembers. With one, it opens a stream, says when it leaves,
 * and its request ids cannot be taken for those of its earlier runs.
 */
const SESSION_HEADER = "mcp-session-id";

function callKey({ headers }: Request, id: unknown): string {
  return `${headers.get(SESSION_HEADER) ?? ""}#${id}`.slice(-200);
}

/** A 2025 client names itself only when it initializes, which may have been at another server, so ask its User-Agent. */
function callerOf({ headers }: Request, client: Client): Client {
  const product = headers.has(SESSION_HEADER) ? headers.get("user-agent")?.split("/")[0] : undefined;
  return { ...client, name: product ?? client.name };
}

/** A member that is using this server. All of it can be lost at any time: the next request makes it anew. */
export class HttpMember {
  readonly session: Session;
  readonly calls: HttpCalls;
  readonly presence: Presence;
  readonly #news = new InMemoryServerEventBus();
  /** How to end each open stream. */
  readonly #streams = new Set<() => void>();
  readonly #responses = new Set<Promise<boolean>>();

  constructor(session: Session, onGone: () => void) {
    this.session = session;
    this.calls = new HttpCalls(session);
    this.presence = new Presence(session, onGone);
  }

  /** Counts a request as a sign of life until its response is over. */
  async receive(written: Promise<boolean>): Promise<void> {
    this.#responses.add(written);
    void this.presence.during(written).then(() => this.#responses.delete(written));
    await this.presence.seated;
  }

  async post(request: Request, message: unknown, written: Promise<boolean>): Promise<Response> {
    const { method, params } = isRecord(message) ? message : {};
    const handler = this.#handler(request, written);
    const cancelled = method === "notifications/cancelled" && isRecord(params) ? params.requestId : undefined;
    if (typeof cancelled === "string" || typeof cancelled === "number")
      await this.calls.cancelAnywhere(callKey(request, cancelled));
    if (method === "subscriptions/listen") this.#keepStream(written, () => void handler.close());
    const response = await handler.fetch(request, { parsedBody: message });
    if (method === "initialize") response.headers.set(SESSION_HEADER, randomUUID());
    return response;
  }

  /** The 2025 protocol's standing stream, which the SDK offers only to servers that keep sessions. */
  stream(context: Context, written: Promise<boolean>): Response {
    return streamSSE(context, async (stream) => {
      const unsubscribe = this.#news.subscribe(() => stream.writeSSE({ data: TOOLS_CHANGED }));
      const keepAlive = setInterval(() => stream.write(":\n\n"), KEEP_ALIVE_MS);
      this.#keepStream(written, () => void stream.close());
      await written;
      clearInterval(keepAlive);
      unsubscribe();
    });
  }

  announceNewTools(): void {
    this.#news.publish({ kind: "tools_list_changed" });
  }

  /** Ends what would otherwise stay open. Other calls get their answers. */
  dismiss(): void {
    this.presence.dismiss();
    for (const end of this.#streams) end();
  }

  async close(): Promise<void> {
    this.dismiss();
    this.calls.stopWaitsBefore(Infinity);
    await Promise.all(this.#responses);
    await this.calls.settled;
    await this.presence.end();
  }

  #keepStream(written: Promise<boolean>, end: () => void): void {
    this.presence.expectGoodbye();
    this.#streams.add(end);
    void written.then(() => this.#streams.delete(end));
  }

  #handler(request: Request, written: Promise<boolean>): McpHttpHandler {
    const factory = (): Promise<Server> =>
      createServer({
        audience: () => this.session.peek(({ state }, me) => ({ settings: state.settings, me })),
        call: (params, context, server) =>
          this.calls.answer(this.session, params, {
            key: callKey(request, context.mcpReq.id),
            written,
            caller: callerOf(request, clientOf(server, context)),
          }),
      });
    // A stream sends its headers at once and then comments, so that no proxy or client gives up on a long wait.
    return createMcpHandler(factory, { bus: this.#news, responseMode: "sse", keepAliveMs: KEEP_ALIVE_MS });
  }
}
