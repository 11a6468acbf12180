import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { serveStatic } from "@hono/node-server/serve-static";
import { Hono } from "hono/tiny";
import { packageRoot } from "../installation.ts";
import type { Session } from "../tools/session.ts";
import { createApi } from "./api.ts";
import { answerError, contentPolicy, requireOwnOrigin, requireToken } from "./guards.ts";
import { listen } from "./listen.ts";

const LOOPBACK = "127.0.0.1";

export interface BoardOptions {
  /** The default, 0, picks a free one. */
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

async function openBrowser(url: string): Promise<void> {
  const { default: open } = await import("open");
  // On a machine without a browser, the printed URL is the way in.
  (await open(url).catch(() => undefined))?.on("error", () => {});
}

/** Serves the page on loopback, as the session's member. Close it before the team. */
export async function startBoard(session: Session, { port = 0, open }: BoardOptions = {}): Promise<RunningBoard> {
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
    .get("*", serveStatic({ root: join(packageRoot(), "dist", "board") }));

  const listener = await listen(app.fetch, { host: LOOPBACK, port });
  const origin = `http://${LOOPBACK}:${listener.port}`;
  if (open) await openBrowser(`${origin}/open/${ticket}`);
  return { url: origin + page, close: listener.close };
}
