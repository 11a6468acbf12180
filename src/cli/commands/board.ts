import { once } from "node:events";
import type { Command } from "commander";
import * as z from "zod";
import { parse } from "../../team/parse.ts";
import { addCommand, type Context, inTeam, interruption } from "../command.ts";
import { show } from "../output.ts";

async function serveBoard({ session, json, options }: Context): Promise<void> {
  const stopped = once(interruption(), "abort");
  const { startBoard } = await import("../../web/board.ts");
  const input = z.object({ port: z.int().min(0).max(65_535).optional(), open: z.boolean() });
  const { url, close } = await startBoard(session, parse(input, options));
  await show(json, { url }, () => url);
  if (process.stderr.isTTY) console.error(`Whoever has this link acts as ${session.identity.name}. Ctrl-C stops it.`);
  await (await import("../notifications.ts")).withNotifications(session, () => stopped);
  await close();
}

export function addCommands(program: Command): void {
  addCommand(program, "board", "Show the team live in a browser, and take part from there", [
    "crewline board",
    "crewline board --port 7420 --no-open",
  ])
    .option(
      "--port <number>",
      "the port on 127.0.0.1 (default: the same each time for this team, if it is free; 0 picks any)",
    )
    .option("--no-open", "only print the link")
    .action(inTeam(serveBoard));
}
