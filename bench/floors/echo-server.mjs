// The least that a server on the official SDK and SQLite can do: ten tools that return their input.
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import Database from "better-sqlite3";
import * as z from "zod";

new Database(":memory:").close();

serveStdio(() => {
  const server = new McpServer({ name: "echo", version: "1" });
  for (let i = 0; i < 10; i++) {
    const definition = { description: "Returns the text.", inputSchema: z.object({ text: z.string() }) };
    server.registerTool(`echo${i}`, definition, ({ text }) => ({ content: [{ type: "text", text }] }));
  }
  return server;
});
