import type { Command } from "commander";
import { addCommand, type GlobalOptions } from "../command.ts";

export function addServerCommands(program: Command): void {
  addCommand(program, "mcp", "Serve the team's tools to one MCP client on stdio", [
    "claude mcp add crewline -- crewline mcp",
  ]).action(async () => {
    const { serveOverStdio } = await import("../../mcp/stdio.ts");
    await serveOverStdio({ team: program.opts<GlobalOptions>().team });
  });
}
