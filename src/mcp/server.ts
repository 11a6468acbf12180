import { type CallToolRequest, type CallToolResult, Server, type ServerContext } from "@modelcontextprotocol/server";
import { catalogueFor } from "../team/language/index.ts";
import type { Settings } from "../team/settings.ts";
import { toolsFor } from "../tools/index.ts";
import type { ToolUser } from "../tools/tool.ts";
import { VERSION } from "../version.ts";
import { listingOf } from "./listing.ts";

/** What decides which tools a client is offered, and in which words. */
export interface Audience {
  settings: Settings;
  me: ToolUser;
}

export interface Handlers {
  audience(): Promise<Audience>;
  call(request: CallToolRequest["params"], context: ServerContext, server: Server): Promise<CallToolResult>;
}

/** The MCP server for any transport. Making one writes nothing: a client's probe may throw it away. */
export async function createServer(handlers: Handlers): Promise<Server> {
  const { settings, me } = await handlers.audience();
  const words = catalogueFor(settings.language);
  const instructions = me.scope === "operator" ? words.operatorInstructions : words.memberInstructions;
  const server = new Server(
    { name: "crewline", version: VERSION },
    { capabilities: { tools: { listChanged: true } }, instructions },
  );
  server.setRequestHandler("tools/list", async () => {
    const now = await handlers.audience();
    const { toolDescriptions } = catalogueFor(now.settings.language);
    const tools = toolsFor(now.settings, now.me);
    return { tools: tools.map((tool) => listingOf(tool, now.me.scope, toolDescriptions[tool.name])) };
  });
  server.setRequestHandler("tools/call", ({ params }, context) => handlers.call(params, context, server));
  return server;
}
