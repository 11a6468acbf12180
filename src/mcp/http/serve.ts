import { finished } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type { HttpBindings } from "@hono/node-server";
import { type Context, Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import { claimOf, hashToken } from "../../journal/descriptor.ts";
import { DEFAULT_TEAM } from "../../journal/location.ts";
import { TeamJournal } from "../../journal/team-journal.ts";
import { messageOf, Refusal } from "../../team/refusal.ts";
import { subject } from "../../team/subjects.ts";
import { listen } from "../../web/listen.ts";
import { checkNames, checkVersion, hostnameOf, readMessage, tooMany, turnAway } from "./guards.ts";
import type { HttpMember } from "./member.ts";
import { RateLimit, WINDOW_SECONDS } from "./rate.ts";
import { ServedTeam } from "./served-team.ts";

const REQUESTS_PER_WINDOW = 1_000;
const BAD_TOKENS_PER_WINDOW = 100;
const OPEN_REQUESTS = 32;
const HEALTH_PATIENCE_MS = 2_000;
const CLOSING_MS = 2_000;

export interface ServeOptions {
  /** A path or URL. */
  journal: string;
  /** 0 picks a free one. */
  port: number;
  host?: string;
  /** Names by which clients reach the server, besides localhost. */
  allowedHosts?: readonly string[];
  /** Serves only this team. The default is every team in the journal. */
  team?: string;
  /** Lets the members of one team start processes and touch files on this host, in that folder. */
  actFor?: { team: string; cwd: string };
}

export interface HttpServer {
  /** The MCP endpoint. */
  url: string;
  port: number;
  /** Ends the waits, lets other calls finish, and lets go of the journal. */
  close(): Promise<void>;
}

type RequestContext = Context<{ Bindings: HttpBindings }>;

/** Finds who a request is from by its token alone, and hands the request on. */
class Router {
  readonly #options: ServeOptions;
  readonly #teams = new Map<string, ServedTeam>();
  readonly #requests = new RateLimit(REQUESTS_PER_WINDOW);
  readonly #badTokens = new RateLimit(BAD_TOKENS_PER_WINDOW);
  #isClosing = false;

  constructor(options: ServeOptions) {
    this.#options = options;
  }

  async serve(context: RequestContext): Promise<Response> {
    const request = context.req.raw;
    const written = finished(context.env.outgoing).then(
      () => true,
      () => false,
    );
    const client = await this.#admit(context);
    if (client.presence.open >= OPEN_REQUESTS) throw tooMany(`${OPEN_REQUESTS} open requests for each member`);
    await client.receive(written);
    if (request.method === "POST") return client.post(request, await readMessage(request), written);
    checkVersion(request);
    if (request.method === "GET") return client.stream(context, written);
    if (request.method !== "DELETE") {
      throw turnAway(405, new Refusal("INVALID_ARGUMENT", "MCP has no such method.", "Use POST, GET or DELETE."));
    }
    client.presence.expectGoodbye();
    return context.body(null);
  }

  async close(): Promise<void> {
    this.#isClosing = true;
    await Promise.all([...this.#teams.values()].map((served) => served.close()));
  }

  async #admit(context: RequestContext): Promise<HttpMember> {
    const token = /^Bearer +(\S+)$/i.exec(context.req.header("authorization") ?? "")?.[1] ?? "";
    const [claim, hash] = [claimOf(token), hashToken(token)];
    const address = context.env.incoming.socket.remoteAddress ?? "";
    // Behind a proxy everyone has one address, so a stranger's guesses must not count against members already in.
    const isKnown = claim && this.#teams.get(claim.team)?.has(hash);
    if (isKnown && !this.#requests.spend(hash)) throw tooMany(`${REQUESTS_PER_WINDOW} requests in ${WINDOW_SECONDS} s`);
    if (!isKnown && this.#badTokens.isSpent(address)) {
      throw tooMany(`${BAD_TOKENS_PER_WINDOW} bad tokens in ${WINDOW_SECONDS} s`);
    }
    const isServed = claim && !this.#isClosing && claim.team === (this.#options.team ?? claim.team);
    const client = isServed ? await this.#servedTeam(claim.team).admit(claim.member, hash) : undefined;
    if (client) return client;
    if (this.#isClosing) throw turnAway(503, new Refusal("SERVER_CLOSING", "The server is closing.", "Try again."));
    this.#badTokens.spend(address);
    const cause = token ? "The bearer token is wrong, replaced or revoked." : "The request has no bearer token.";
    throw turnAway(401, new Refusal("NOT_MEMBER", cause, "Ask an operator for one: crewline invite NAME --url URL"));
  }

  #servedTeam(name: string): ServedTeam {
    const { journal, actFor } = this.#options;
    const served =
      this.#teams.get(name) ??
      new ServedTeam(TeamJournal.open(journal, name), {
        cwd: actFor?.cwd ?? process.cwd(),
        mayAct: actFor?.team === name,
        onEmpty: () => this.#teams.delete(name),
      });
    this.#teams.set(name, served);
    return served;
  }
}

/** Whether the journal answers. However many ask, one probe runs at a time. */
function healthCheck(probe: () => Promise<unknown>): () => Promise<boolean> {
  let running: Promise<boolean> | undefined;
  return () => {
    running ??= probe()
      .then(
        () => true,
        () => false,
      )
      .finally(() => {
        running = undefined;
      });
    return Promise.race([running, sleep(HEALTH_PATIENCE_MS, false, { ref: false })]);
  };
}

function responseTo(error: Error): Response {
  if (error instanceof HTTPException) return error.getResponse();
  // Where the journal is and what is wrong with it is for the operator: the caller may be nobody.
  console.error(messageOf(error));
  const refusal = new Refusal("SERVER_UNAVAILABLE", "The server could not handle the request.", "Try again.");
  return turnAway(503, refusal).getResponse();
}

/** Serves the tools over MCP Streamable HTTP at `/mcp`, to whoever has a member's token. */
export async function serveOverHttp(options: ServeOptions): Promise<HttpServer> {
  const { journal, host = "127.0.0.1", allowedHosts = [] } = options;
  const anyTeam = await TeamJournal.open(journal, DEFAULT_TEAM);
  const probe = (): Promise<unknown> => anyTeam.history(subject.finishedTasks, 0, 1);
  const isHealthy = healthCheck(probe);
  const router = new Router(options);
  const app = new Hono<{ Bindings: HttpBindings }>()
    .get("/health", async (context) => ((await isHealthy()) ? context.text("ok") : context.text("no journal", 503)))
    .all("/mcp", (context) => {
      checkNames(context.req.raw, host, allowedHosts);
      return router.serve(context);
    })
    .onError(responseTo);
  try {
    await probe();
    const { port, close } = await listen(app.fetch, { host, port: options.port });
    return {
      url: `http://${hostnameOf(host)}:${port}/mcp`,
      port,
      async close() {
        const routerClosed = router.close();
        await Promise.race([routerClosed, sleep(CLOSING_MS, undefined, { ref: false })]);
        await close();
        await routerClosed;
        await anyTeam.close();
      },
    };
  } catch (error) {
    await anyTeam.close();
    throw error;
  }
}
