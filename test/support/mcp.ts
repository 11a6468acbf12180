import { Client as ModernClient } from "@modelcontextprotocol/client";
import { StdioClientTransport as ModernTransport } from "@modelcontextprotocol/client/stdio";
import { Client as LegacyClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as LegacyTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect } from "vitest";
import { BIN, type Project } from "./project.ts";

export const ERAS = ["2025", "2026"] as const;

interface ConnectOptions {
  env?: Record<string, string>;
  cwd?: string;
  /** The name that the client gives itself. */
  name?: string;
  era?: (typeof ERAS)[number];
}

/** A real MCP client with a server process of its own. */
export async function connect(project: Project, { env, cwd, name = "tester", era = "2025" }: ConnectOptions = {}) {
  const server = {
    command: process.execPath,
    args: [BIN, "mcp"],
    cwd: cwd ?? project.dir,
    env: { ...project.env, ...env },
  };
  const info = { name, version: "1" };
  const [client, transport] =
    era === "2025"
      ? [new LegacyClient(info), new LegacyTransport(server)]
      : [new ModernClient(info, { versionNegotiation: { mode: { pin: "2026-07-28" } } }), new ModernTransport(server)];
  project.onCleanup(() => client.close());
  await client.connect(transport);

  async function attempt(tool: string, args = {}, options?: { signal?: AbortSignal }) {
    const request = { name: tool, arguments: args };
    const result = await (client instanceof LegacyClient
      ? client.callTool(request, undefined, options)
      : client.callTool(request, options));
    return { text: result.content[0].text as string, isError: result.isError === true };
  }

  const expecting =
    (isError: boolean) =>
    async (tool: string, args = {}) => {
      const result = await attempt(tool, args);
      expect({ tool, ...result }).toMatchObject({ isError });
      return result.text;
    };

  return {
    client,
    pid: transport.pid as number,
    attempt,
    /** Calls a tool that must succeed, and returns its text. */
    call: expecting(false),
    /** Calls a tool that must refuse, and returns its text. */
    refused: expecting(true),
    toolNames: async () => (await client.listTools()).tools.map((tool) => tool.name),
    close: () => client.close(),
  };
}

/** Invites a member and connects as it. */
export async function join(project: Project, name: string, ...flags: string[]) {
  const member = await project.invite(name, ...flags);
  return { ...(await connect(project, member)), ...member };
}
