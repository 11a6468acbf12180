import type { Command } from "commander";
import { callTool } from "../../tools/tool.ts";
import { workspace } from "../../tools/workspace.ts";
import { addCommand, type Context, inTeam, showTool } from "../command.ts";
import { readText } from "../input.ts";
import { jsonLine, printable, write } from "../output.ts";

async function readFile({ session, json, options }: Context, path: string, version?: string): Promise<void> {
  const file = await callTool(session, workspace, { action: "read", path, expected_version: version });
  if (json || file.action !== "read") await write(jsonLine(file));
  else await write(options.raw ? file.content : printable(file.content));
}

async function writeFile(context: Context, path: string, text: string): Promise<void> {
  const content = text === "-" ? await readText(text) : text;
  await showTool(context, workspace, { action: "write", path, content, ...context.options });
}

const PLAIN_ACTIONS = [
  ["list", "[folder]", "List the files", "reports"],
  ["history", "<path>", "List a file's last ten versions", "reports/api.md"],
  ["lock", "<path>", "Keep others from writing a file for a while, or renew that", "reports/api.md"],
  ["unlock", "<path>", "Release a lock; an operator can release anyone's", "reports/api.md"],
] as const;

export function addCommands(program: Command): void {
  const parent = program.command("workspace").description("Share versioned files that are too long for mail");

  addCommand(parent, "read <path> [version]", "Print a file", [
    "crewline workspace read reports/api.md",
    "crewline workspace read --raw change.patch | git apply",
  ])
    .option("--raw", "print it exactly, control characters included")
    .action(inTeam(readFile));

  addCommand(parent, "write <path> <text>", "Store a new version of a file; - reads stdin", [
    "crewline workspace write reports/api.md - < api.md",
  ])
    .option("--expected-version <number>", "refuse unless this is the newest version; 0 for a new file")
    .action(inTeam(writeFile));

  for (const [action, argument, description, example] of PLAIN_ACTIONS) {
    addCommand(parent, `${action} ${argument}`, description, [`crewline workspace ${action} ${example}`]).action(
      inTeam((context, path?: string) => showTool(context, workspace, { action, path })),
    );
  }
}
