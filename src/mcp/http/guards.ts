import {
  localhostAllowedHostnames,
  readRequestBody,
  SUPPORTED_PROTOCOL_VERSIONS,
  validateHostHeader,
  validateOriginHeader,
} from "@modelcontextprotocol/server";
import { HTTPException } from "hono/http-exception";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { Refusal } from "../../team/refusal.ts";
import { WINDOW_SECONDS } from "./rate.ts";

const MAX_BODY_BYTES = 4 * 1024 * 1024;
const SERVER_ERROR = -32_000;
const PARSE_ERROR = -32_700;

const HEADERS: Record<number, Record<string, string>> = {
  401: { "WWW-Authenticate": 'Bearer realm="crewline"' },
  405: { Allow: "GET, POST, DELETE" },
  429: { "Retry-After": String(WINDOW_SECONDS) },
};

/** A refusal of the request itself, before any tool, in the form that MCP clients show. */
export function turnAway(status: ContentfulStatusCode, { message }: Refusal, code = SERVER_ERROR): HTTPException {
  const body = { jsonrpc: "2.0", error: { code, message }, id: null };
  return new HTTPException(status, { res: Response.json(body, { status, headers: HEADERS[status] }) });
}

export function tooMany(what: string): HTTPException {
  return turnAway(429, new Refusal("RATE_LIMITED", `That is over the limit of ${what}.`, "Wait, then try again."));
}

function isLoopback(host: string): boolean {
  return /^(localhost|::1|127(\.\d+){3})$/.test(host);
}

/** An address as a URL has it. */
export function hostnameOf(host: string): string {
  return host.includes(":") ? `[${host}]` : host;
}

/**
 * Keeps web pages out, also when DNS has been made to point their name here. A server on an outward address cannot
 * know its own names, so there the Host header is checked only if some are given.
 */
export function checkNames({ headers }: Request, host: string, allowed: readonly string[]): void {
  const names = [...localhostAllowedHostnames(), hostnameOf(host), ...allowed];
  const isAnyHost = !isLoopback(host) && allowed.length === 0;
  const isHostKnown = isAnyHost || validateHostHeader(headers.get("host"), names).ok;
  if (isHostKnown && validateOriginHeader(headers.get("origin"), names).ok) return;
  const cause = `This server does not answer to that ${isHostKnown ? "Origin" : "Host"}.`;
  throw turnAway(403, new Refusal("UNKNOWN_HOST", cause, "Name it with `crewline serve --allow-host NAME`."));
}

/** For GET and DELETE, which only the 2025 revisions have. The SDK checks the version of a POST. */
export function checkVersion({ headers }: Request): void {
  const version = headers.get("mcp-protocol-version");
  if (version === null || SUPPORTED_PROTOCOL_VERSIONS.includes(version)) return;
  const nextStep = `Use POST, or one of ${SUPPORTED_PROTOCOL_VERSIONS.join(", ")}.`;
  throw turnAway(400, new Refusal("INVALID_ARGUMENT", "That protocol version has no such request here.", nextStep));
}

export async function readMessage(request: Request): Promise<unknown> {
  const body = await readRequestBody(request, MAX_BODY_BYTES);
  if (body.tooLarge) {
    const cause = `The request is over the limit of ${MAX_BODY_BYTES} bytes.`;
    throw turnAway(413, new Refusal("REQUEST_TOO_LARGE", cause, "Split it into several calls."));
  }
  const notOneMessage = (cause: string, code?: number): HTTPException =>
    turnAway(400, new Refusal("INVALID_ARGUMENT", cause, "Send one JSON-RPC message in each request."), code);
  let message: unknown;
  try {
    message = JSON.parse(body.text);
  } catch {
    throw notOneMessage("The request is not JSON.", PARSE_ERROR);
  }
  // MCP dropped batches in 2025-06-18, and one would count as a single request against every limit.
  if (Array.isArray(message)) throw notOneMessage("The request is a batch.");
  return message;
}
