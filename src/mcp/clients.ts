import { CLIENT_INFO_META_KEY, type Server, type ServerContext } from "@modelcontextprotocol/server";
import { vendorOfClient } from "../agents/vendors/index.ts";
import { ancestors } from "../process/ancestors.ts";
import { LIMITS } from "../team/limits.ts";
import { isRecord } from "../team/parse.ts";
import type { Seat } from "../team/roster/state.ts";

/** The client at the other end of a call, as it describes itself. */
export interface Client {
  name: string;
  /** The call's `_meta`, where Codex names its thread. */
  meta: Record<string, unknown>;
}

export function clientOf(server: Server, { mcpReq }: ServerContext): Client {
  const envelope: Record<string, unknown> = mcpReq.envelope ?? {};
  const info = envelope[CLIENT_INFO_META_KEY] ?? server.getClientVersion();
  const name = isRecord(info) && typeof info.name === "string" ? info.name.slice(0, LIMITS.name) : "agent";
  return { name, meta: mcpReq._meta ?? {} };
}

export function defaultWaitSeconds(client: Client): number | undefined {
  return vendorOfClient(client.name)?.waitSeconds;
}

/** A launcher such as npx may stand between the client and this server. */
function clientPid(): number {
  for (const { pid, words } of ancestors())
    if (!/^(npm exec|\S*sh -c|\S*node \S*npx) .*\bmcp\b/.test(words)) return pid;
  return process.ppid;
}

export function seatOf(client: Client): Seat {
  // Codex runs every terminal's server under one daemon, so only the thread tells them apart.
  const session = typeof client.meta.sessionId === "string" ? client.meta.sessionId.slice(0, 64) : clientPid();
  return { client: client.name, session: String(session) };
}
