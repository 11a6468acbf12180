import { Server } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

// One tool, which shows what the server found in its environment.
serveStdio(() => {
  const server = new Server({ name: "echo", version: "1" }, { capabilities: { tools: {} } });
  const inputSchema = { type: "object", properties: {} };
  const tool = { name: "echo", description: "Echoes", inputSchema, _meta: { "anthropic/alwaysLoad": true } };
  server.setRequestHandler("tools/list", () => ({ tools: [tool] }));
  server.setRequestHandler("tools/call", () => ({ content: [{ type: "text", text: `echo ${process.env.WORD}` }] }));
  return server;
});
