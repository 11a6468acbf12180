import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import type { Crewline } from "../products/crewline.ts";
import { run, type Sandbox } from "../sandbox.ts";
import type { Request } from "./operations.ts";

/** Makes a request, and rejects if it is refused. */
export type Door = (request: Request) => Promise<unknown>;

async function forBoth(open: (member: string) => Promise<Door>): Promise<Door> {
  const [lead, alice] = [await open("lead"), await open("alice")];
  return (request) => (request.by ? alice : lead)(request);
}

async function serve(team: Crewline, sandbox: Sandbox): Promise<string> {
  const { argv, ...options } = team.command(["serve", "--port", "0"]);
  const child = spawn(process.execPath, argv.slice(1), { ...options, stdio: ["ignore", "pipe", "inherit"] });
  const closed = once(child, "close");
  sandbox.onClose(() => child.kill() && closed);
  for await (const line of createInterface(child.stdout)) return String(/http:\S+/.exec(line));
  throw new Error("crewline serve did not start.");
}

async function post(url: string, token: string, { tool, args }: Request): Promise<void> {
  const response = await fetch(url, {
    method: "POST",
    headers: {
      authorization: `Bearer ${token}`,
      accept: "application/json, text/event-stream",
      "content-type": "application/json",
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: tool, arguments: args } }),
  });
  const body = await response.text();
  if (!body.includes('"result"') || body.includes('"isError":true')) throw new Error(`${tool}: ${body}`);
}

/** Every way into a team. */
export const DOORS = {
  MCP: (team) =>
    forBoth(async (member) => {
      const { server } = await team.join(member);
      return ({ tool, args }) => server.call(tool, args);
    }),
  CLI: (team) =>
    forBoth(async (member) => {
      const descriptor = await team.descriptor(member);
      return ({ cli = [] }) => run(team.command([...cli, "--json"], descriptor));
    }),
  async HTTP(team, sandbox) {
    const url = await serve(team, sandbox);
    return forBoth(async (member) => {
      const { token } = JSON.parse(await team.descriptor(member));
      return (request) => post(url, token, request);
    });
  },
  library: (team, sandbox) =>
    forBoth(async (member) => {
      const { openTeam } = await import(new URL("../../dist/index.js", import.meta.url).href);
      const methods = await openTeam({ descriptor: await team.descriptor(member) });
      sandbox.onClose(() => methods.close());
      return ({ tool, args }) => methods[tool.replace(/_(.)/g, (_, letter) => letter.toUpperCase())](args);
    }),
} satisfies Record<string, (team: Crewline, sandbox: Sandbox) => Promise<Door>>;

export type DoorName = keyof typeof DOORS;
