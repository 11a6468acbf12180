import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import type { Sandbox } from "../sandbox.ts";
import type { ToolResult } from "../server.ts";
import type { Crewline } from "./crewline.ts";

/** Starts `crewline serve` and resolves to its URL. */
export async function serve(team: Crewline, sandbox: Sandbox): Promise<string> {
  const { argv, ...options } = team.command(["serve", "--port", "0"]);
  const child = spawn(process.execPath, argv.slice(1), { ...options, stdio: ["ignore", "pipe", "inherit"] });
  const closed = once(child, "close");
  sandbox.onClose(() => child.kill() && closed);
  for await (const line of createInterface(child.stdout)) return String(/http:\S+/.exec(line));
  throw new Error("crewline serve did not start.");
}

export async function callOverHttp(url: string, token: string, name: string, args: object): Promise<string> {
  const response = await fetch(url, {
    method: "POST",
    headers: {
      authorization: `Bearer ${token}`,
      accept: "application/json, text/event-stream",
      "content-type": "application/json",
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: args } }),
  });
  const body = await response.text();
  const { result }: { result?: ToolResult } = JSON.parse(/^data: (.+)$/m.exec(body)?.[1] ?? body);
  if (!result || result.isError) throw new Error(`${name}: ${body}`);
  return result.content.map(({ text }) => text).join("\n");
}
