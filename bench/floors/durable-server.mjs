// The least that a durable server on the official SDK can do: the bare methods as tools, with no rules.
import { Server } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { methods } from "./bare-sqlite.mjs";

serveStdio(() => {
  const server = new Server({ name: "durable", version: "1" }, { capabilities: { tools: {} } });
  server.setRequestHandler("tools/call", async ({ params }) => {
    await methods[params.name](params.arguments);
    return { content: [{ type: "text", text: "Done." }] };
  });
  return server;
});
