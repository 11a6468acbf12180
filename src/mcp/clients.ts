import { CLIENT_INFO_META_KEY, type Server, type ServerContext } from "@modelcontextprotocol/server";
import { vendorOfClient } from "../agents/vendors/index.ts";
import { LIMITS } from "../team/limits.ts";
import { isRecord } from "../team/parse.ts";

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
