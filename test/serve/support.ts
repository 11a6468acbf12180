import { Client as ModernClient, StreamableHTTPClientTransport as ModernTransport } from "@modelcontextprotocol/client";
import { Client as LegacyClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as LegacyTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { expect } from "vitest";
import type { ERAS } from "../support/mcp.ts";
import { eventually, type Project } from "../support/project.ts";

/** Starts `crewline serve` on a free port. */
export async function serve(project: Project, flags: string[] = [], env: Record<string, string> = {}) {
  const server = project.start(["--json", "serve", "--port", "0", ...flags], { env });
  const url: string = await eventually(() => {
    expect(server.output).toMatchObject({ stdout: expect.stringContaining("\n") });
    return JSON.parse(server.output.stdout).url;
  });
  return { ...server, url };
}

export async function tokenFor(project: Project, name: string, ...flags: string[]): Promise<string> {
  return JSON.parse(await project.ok(["invite", name, ...flags])).token;
}

/** A real MCP client on Streamable HTTP. */
export async function visit(project: Project, url: string, token: string, era: (typeof ERAS)[number] = "2025") {
  const options = { requestInit: { headers: { Authorization: `Bearer ${token}` } } };
  const info = { name: "tester", version: "1" };
  const [client, transport] =
    era === "2025"
      ? [new LegacyClient(info), new LegacyTransport(new URL(url), options)]
      : [
          new ModernClient(info, { versionNegotiation: { mode: { pin: "2026-07-28" } } }),
          new ModernTransport(new URL(url), options),
        ];
  project.onCleanup(() => client.close());
  await client.connect(transport);
  async function call(name: string, args = {}, options?: { signal?: AbortSignal }): Promise<string> {
    const request = { name, arguments: args };
    const result = await (client instanceof LegacyClient
      ? client.callTool(request, undefined, options)
      : client.callTool(request, options));
    return result.content[0].text;
  }
  return { client, call };
}

/** One bare 2025-era request, for tests that choose its server, its id or its faults. */
export function post(url: string, token: string, message: object | string, init: RequestInit = {}) {
  return fetch(url, {
    method: "POST",
    body: typeof message === "string" ? message : JSON.stringify({ jsonrpc: "2.0", ...message }),
    ...init,
    headers: {
      authorization: `Bearer ${token}`,
      accept: "application/json, text/event-stream",
      "content-type": "application/json",
      ...init.headers,
    },
  });
}

export const toolCall = (id: number, name: string, args = {}) => ({
  id,
  method: "tools/call",
  params: { name, arguments: args },
});

export async function textOf(response: Response | Promise<Response>): Promise<string> {
  const body = await (await response).text();
  return JSON.parse(/^data: (.+)$/m.exec(body)?.[1] ?? body).result.content[0].text;
}

export async function memberOf(project: Project, name: string) {
  return (await project.json(["members"])).members.find((member) => member.name === name);
}

export function eventuallyShown(project: Project, name: string, facts: object) {
  return eventually(async () => expect(await memberOf(project, name)).toMatchObject(facts));
}
