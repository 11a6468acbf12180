import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { CHAT_APIS } from "./chat-api.ts";
import { type HttpAnswer, MODEL_APIS, type ModelApi } from "./model-apis.ts";
import { type ModelRequest, type Reply, type Step, say, type Vendor } from "./steps.ts";

/** Which requests a script answers. All that is given must hold. */
export interface Audience {
  vendor?: Vendor;
  /** A launched teammate's name, or null for a conversation that Crewline did not launch as one. */
  member?: string | null;
  containing?: string;
}

/** How a launched teammate's brief begins. */
const BRIEF = /You are "([^"]+)", a teammate/g;

function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return value && typeof value === "object" ? Object.values(value).flatMap(stringsIn) : [];
}

function describeRequest(api: ModelApi, path: string, body: Record<string, unknown>): ModelRequest {
  const history = api.history(body);
  const text = stringsIn(body).join("\n");
  return {
    vendor: api.vendor,
    model: String(body.model ?? /models\/(.+):/.exec(path)?.[1]),
    member: [...text.matchAll(BRIEF)].at(-1)?.[1],
    text,
    news: stringsIn(history.slice(history.findLastIndex(api.isReply) + 1)).join("\n"),
    body,
  };
}

function send(response: ServerResponse, { status, headers, body }: HttpAnswer): void {
  const asEvent = (event: Record<string, unknown>): string =>
    `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`;
  const isStream = Array.isArray(body);
  response.writeHead(status, { ...headers, "content-type": isStream ? "text/event-stream" : "application/json" });
  response.end(isStream ? body.map(asEvent).join("") : JSON.stringify(body));
}

/** The steps of one conversation. Each request takes the next one; after the last, `otherwise` answers. */
export class Script {
  readonly requests: ModelRequest[] = [];
  otherwise: Step = say("Nothing more to do.");
  readonly #audience: Audience;
  readonly #steps: Step[];
  readonly #watchers = new Set<() => void>();

  constructor(audience: Audience, steps: Step[]) {
    this.#audience = audience;
    this.#steps = steps;
  }

  add(...steps: Step[]): void {
    this.#steps.push(...steps);
  }

  /** The first request, past or future, that holds the text or passes the test. */
  async request(wanted: string | ((request: ModelRequest) => boolean)): Promise<ModelRequest> {
    const fits = typeof wanted === "string" ? ({ text }: ModelRequest): boolean => text.includes(wanted) : wanted;
    for (;;) {
      const found = this.requests.find(fits);
      if (found) return found;
      await this.#nextRequest();
    }
  }

  /** Resolves once the last step has been taken. */
  async finished(): Promise<void> {
    while (this.#steps.length > 0) await this.#nextRequest();
  }

  accepts(request: ModelRequest): boolean {
    const { vendor = request.vendor, member = request.member, containing = "" } = this.#audience;
    return vendor === request.vendor && (member ?? undefined) === request.member && request.text.includes(containing);
  }

  async answer(request: ModelRequest): Promise<Reply> {
    this.requests.push(request);
    const step = this.#steps.shift() ?? this.otherwise;
    for (const wake of this.#watchers) wake();
    this.#watchers.clear();
    return typeof step === "function" ? step(request) : step;
  }

  #nextRequest(): Promise<void> {
    return new Promise((resolve) => this.#watchers.add(resolve));
  }
}

/** Stands in for the Anthropic, OpenAI and Gemini APIs at once, on one loopback port. */
export class ScriptedModel {
  /** Takes the requests that no script accepts. */
  readonly unscripted = new Script({}, []);
  readonly #scripts: Script[] = [];
  readonly #server = createServer((request, response) => {
    this.#serve(request, response).catch((error) => {
      // A CLI that is killed in mid-request is no fault. A step that throws fails the test run.
      if (request.complete) throw error;
    });
  });

  static async start(): Promise<ScriptedModel> {
    const model = new ScriptedModel();
    await once(model.#server.listen(0, "127.0.0.1"), "listening");
    return model;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  /** A request goes to the first script that accepts it. */
  script(audience: Audience, ...steps: Step[]): Script {
    const script = new Script(audience, steps);
    this.#scripts.push(script);
    return script;
  }

  close(): void {
    this.#server.closeAllConnections();
    this.#server.close();
  }

  async #serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const path = new URL(incoming.url ?? "", this.url).pathname;
    const api = [...MODEL_APIS, ...CHAT_APIS].find((candidate) => candidate.path.test(path));
    if (!api || incoming.method !== "POST") return send(response, { status: 404, body: {} });

    const body = (await json(incoming)) as Record<string, unknown>;
    const request = describeRequest(api, path, body);
    const script = this.#scripts.find((candidate) => candidate.accepts(request)) ?? this.unscripted;
    const reply = api.isAgentLoop(path, body) ? await script.answer(request) : say("Scripted");
    const isFailure = reply.kind === "fail" || reply.kind === "usage_limit" || reply.kind === "context_full";
    send(response, isFailure ? api.refuse(reply) : { status: 200, body: api.answer(reply, path, body) });
  }
}
