import { once } from "node:events";
import type { Command } from "commander";
import * as z from "zod";
import { parse, text } from "../../team/parse.ts";
import { Refusal } from "../../team/refusal.ts";
import { requirePerson } from "../../team/roster/lookup.ts";
import { quote } from "../../team/text.ts";
import { addCommand, type Context, type GlobalOptions, inTeam, interruption, list } from "../command.ts";
import { show } from "../output.ts";

const DEFAULT_PORT = 7420;

/** People paste a URL or add a port, but only the name is compared. */
function nameIn(address: string): string {
  const url = address.includes("://") ? address : `http://${address}`;
  if (URL.canParse(url)) return new URL(url).hostname;
  throw new Refusal("INVALID_ARGUMENT", `${quote(address)} is not a host name.`, "Give one such as crew.example.com.");
}

async function serve({ session, json, options }: Context, onlyTeam: string | undefined): Promise<void> {
  requirePerson(session.identity, "serve the journal, which holds every team");
  const input = z.object({
    host: text(255).default("127.0.0.1"),
    port: z.int().min(0).max(65_535).default(DEFAULT_PORT),
    allow_host: z.array(z.string()).default([]),
    act_here: z.boolean().optional(),
    until_eof: z.boolean().optional(),
  });
  const { host, port, allow_host, act_here, until_eof } = parse(input, options);
  const { journal, name } = session.team;
  const stopped = Promise.race([
    once(interruption(), "abort"),
    ...(until_eof ? [once(process.stdin.resume(), "end")] : []),
  ]);
  const { serveOverHttp } = await import("../../mcp/http/serve.ts");
  const server = await serveOverHttp({
    journal,
    host,
    port,
    allowedHosts: allow_host.map(nameIn),
    team: onlyTeam,
    actFor: act_here ? { team: name, cwd: session.cwd } : undefined,
  });
  const served = onlyTeam ? `team ${onlyTeam}` : "every team";
  await show(json, { url: server.url }, () => `Serving ${served} in ${session.team.backend.address} at ${server.url}`);
  await stopped;
  await server.close();
}

export function addCommands(program: Command): void {
  addCommand(program, "mcp", "Serve the team's tools to one MCP client on stdio", [
    "claude mcp add crewline -- crewline mcp",
  ]).action(async () => {
    const { serveOverStdio } = await import("../../mcp/stdio/serve.ts");
    await serveOverStdio({ team: program.opts<GlobalOptions>().team });
  });

  addCommand(program, "serve", "Serve the tools over HTTP to members of every team, or only of --team", [
    "crewline serve",
    "crewline serve --port 8080 --allow-host crew.example.com",
  ])
    .option("--host <address>", "the address to listen on (default: 127.0.0.1)")
    .option("--port <number>", `the port; 0 picks a free one (default: ${DEFAULT_PORT})`)
    .option("--allow-host <names>", "names by which clients reach it, besides localhost", list)
    .option("--act-here", "let this team's members launch teammates, merge and run checks in this folder")
    .option("--until-eof", "stop when stdin closes, for a program that runs the server")
    .action(inTeam((context) => serve(context, program.opts<GlobalOptions>().team)));
}
