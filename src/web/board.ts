import { createHash, randomBytes } from "node:crypto";
import { serveStatic } from "@hono/node-server/serve-static";
import { Hono } from "hono/tiny";
import { builtFile } from "../installation.ts";
import type { Session } from "../tools/session.ts";
import { createApi } from "./api.ts";
import { answerError, contentPolicy, requireOwnOrigin, requireToken } from "./guards.ts";
import { type Listener, listen } from "./listen.ts";

const LOOPBACK = "127.0.0.1";

export interface BoardOptions {
  /** 0 picks any free one. The default is the team's usual port, or any if that is taken. */
  port?: number;
  /** Shows the page in the person's browser. */
  open?: boolean;
}

export interface RunningBoard {
  /** Whoever has it acts as the session's member. The token is in the fragment, which browsers send to nobody. */
  url: string;
  close(): Promise<void>;
}

function newSecret(): string {
  return randomBytes(24).toString("base64url");
}

/** A browser keeps drafts and the permission to notify for each port, so a restarted board should come back on its own. */
function usualPort({ team, identity }: Session): number {
  const hash = createHash("sha256").update([team.journal, team.name, identity.name].join("\n")).digest();
  return 20_000 + (hash.readUInt32BE() % 10_000);
}

async function openBrowser(url: string): Promise<void> {
  const { default: open } = await import("open");
  // On a machine without a browser, the person opens the printed URL.
  (await open(url).catch(() => undefined))?.on("error", () => {});
}

/** Serves the page on loopback, as the session's member. Close it before the team. */
export async function startBoard(session: Session, { port, open }: BoardOptions = {}): Promise<RunningBoard> {
  const token = newSecret();
  const page = `/#token=${token}`;
  // Any local user can read a browser's command line, so that gets a ticket which works once, and never the token.
  const ticket = newSecret();
  const tickets = new Set([ticket]);

  const app = new Hono()
    .onError(answerError)
    .use(contentPolicy, requireOwnOrigin)
    .use("/api/*", requireToken(token))
    .route("/api", createApi(session))
    .get("/open/:ticket", (c) => c.redirect(tickets.delete(c.req.param("ticket")) ? page : "/"))
    .get("*", (c, next) => serveStatic({ root: builtFile("board") })(c, next));

  const listenOn = (port: number): Promise<Listener> => listen(app.fetch, { host: LOOPBACK, port });
  const listener = await (port === undefined ? listenOn(usualPort(session)).catch(() => listenOn(0)) : listenOn(port));
  const origin = `http://${LOOPBACK}:${listener.port}`;
  if (open) await openBrowser(`${origin}/open/${ticket}`);
  return { url: origin + page, close: listener.close };
}
