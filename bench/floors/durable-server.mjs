// The least that a durable server on the official SDK can do: one commit for each call, whatever it asks.
import { Server } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { commit } from "./bare-commit.mjs";

serveStdio(() => {
  const server = new Server({ name: "durable", version: "1" }, { capabilities: { tools: {} } });
  server.setRequestHandler("tools/call", async () => {
    await commit();
    return { content: [{ type: "text", text: "Stored." }] };
  });
  return server;
});
