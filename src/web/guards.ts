import type { Context, MiddlewareHandler } from "hono";
import { timingSafeEqual } from "hono/utils/buffer";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { messageOf, Refusal } from "../team/refusal.ts";

/** Why a request failed, as the page is told. */
export interface Failure {
  code: string;
  message: string;
}

const STATUSES: Record<string, ContentfulStatusCode> = {
  TEAM_TOKEN_REQUIRED: 401,
  TEAM_NOT_MEMBER: 401,
  TEAM_FOREIGN_ORIGIN: 403,
  TEAM_LEAD_REQUIRED: 403,
  TEAM_INPUT_TOO_LARGE: 413,
};

export function answerError(error: Error, c: Context): Response {
  if (error instanceof Refusal) {
    return c.json({ code: error.code, message: error.message } satisfies Failure, STATUSES[error.code] ?? 400);
  }
  console.error(error);
  return c.json({ code: "TEAM_INTERNAL", message: messageOf(error) } satisfies Failure, 500);
}

const HEADERS = {
  "Content-Security-Policy": [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    // With this, the browser itself refuses to turn a string into markup.
    "require-trusted-types-for 'script'",
  ].join("; "),
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Resource-Policy": "same-origin",
  "Referrer-Policy": "no-referrer",
  "X-Content-Type-Options": "nosniff",
  "Cache-Control": "no-store",
};

export const contentPolicy: MiddlewareHandler = async (c, next) => {
  for (const [name, value] of Object.entries(HEADERS)) c.header(name, value);
  await next();
};

/** Any port will do, so that the page works through `ssh -L`. */
const LOOPBACK_HOST = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/i;

/** Host stops a site whose name was pointed at loopback; Origin stops a site that calls across. */
export const requireOwnOrigin: MiddlewareHandler = async (c, next) => {
  const { host = "", origin = `http://${host}` } = c.req.header();
  if (!LOOPBACK_HOST.test(host) || origin !== `http://${host}`) {
    throw new Refusal("FOREIGN_ORIGIN", "The board answers only its own page.", "Open the link that it printed.");
  }
  await next();
};

export function requireToken(token: string): MiddlewareHandler {
  return async (c, next) => {
    if (!(await timingSafeEqual(`Bearer ${token}`, c.req.header("authorization") ?? ""))) {
      const cause = "This link has no token, or that of an earlier board.";
      throw new Refusal("TOKEN_REQUIRED", cause, "Open the whole link that `crewline board` printed.");
    }
    await next();
  };
}
