import type { Command } from "commander";
import * as z from "zod";
import { EXAMPLES } from "../src/cli/command.ts";
import { createProgram } from "../src/cli/program.ts";
import { LIMITS } from "../src/team/limits.ts";
import { DEFAULT_SETTINGS } from "../src/team/settings.ts";
import { settingsSchema } from "../src/team/settings-schema.ts";
import { TOOLS } from "../src/tools/index.ts";
import type { Tool } from "../src/tools/tool.ts";

type JsonSchema = z.core.JSONSchema.JSONSchema;

const GENERATED = "<!-- Generated from the definitions by `npm run docs`. -->";

function table(header: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [line(header), `|${"---|".repeat(header.length)}`, ...rows.map(line)].join("\n");
}

function page(...blocks: (string | false)[]): string {
  return `${[GENERATED, ...blocks].filter(Boolean).join("\n\n")}\n`;
}

function propertiesOf(schema: JsonSchema): [string, JsonSchema][] {
  return Object.entries(schema.properties ?? {}) as [string, JsonSchema][];
}

function typeOf(schema: JsonSchema): string {
  const count = (value: number): string => value.toLocaleString("en");
  if (schema.enum) return schema.enum.map((value) => `\`${value}\``).join(", ");
  if (schema.type === "array") {
    return `list${schema.maxItems ? ` of up to ${count(schema.maxItems)}` : ""}: ${typeOf(schema.items as JsonSchema)}`;
  }
  if (schema.maxLength) return `text up to ${count(schema.maxLength)}`;
  const { minimum, maximum = Number.MAX_SAFE_INTEGER } = schema;
  if (minimum === undefined || maximum >= Number.MAX_SAFE_INTEGER)
    return schema.type === "string" ? "text" : `${schema.type}`;
  return `${schema.type}, ${count(minimum)} to ${count(maximum)}`;
}

function parameterRows(tool: Tool, schema: JsonSchema, prefix = ""): string[][] {
  return propertiesOf(schema).flatMap(([name, property]) => {
    const notes = [
      schema.required?.includes(name) && "required",
      tool.operatorParameters?.includes(name) && "operators only",
      property.description,
    ];
    const row = [`\`${prefix}${name}\``, typeOf(property), notes.filter(Boolean).join("; ")];
    return [row, ...parameterRows(tool, (property.items ?? {}) as JsonSchema, `${name}[].`)];
  });
}

function toolSection(tool: Tool): string[] {
  const rows = parameterRows(tool, z.toJSONSchema(tool.input, { io: "input" }));
  const audience = `${tool.scope === "operator" ? "Operators only" : "Everyone"}${tool.isOn ? ", where the feature is on" : ""}.`;
  const parameters = rows.length > 0 ? [table(["Parameter", "Type", "Notes"], rows)] : [];
  return [`## ${tool.name}`, `${audience} ${tool.description}`, ...parameters];
}

function commandSections(command: Command, path: string): string[] {
  const name = `${path} ${command.name()}`;
  const subcommands = command.commands.flatMap((each) => commandSections(each, name));
  // A mere group has no example, and nor has a command that Crewline starts for itself.
  const examples = EXAMPLES.get(command);
  if (!examples) return subcommands;
  const options = command.options
    .filter(({ hidden }) => !hidden)
    .map(({ flags, description }) => [`\`${flags}\``, description]);
  return [
    `## ${name.slice("crewline ".length)}`,
    `\`${name} ${command.usage().replace("[options]", "").trim()}`.trim().concat(`\`: ${command.description()}.`),
    ...(options.length > 0 ? [table(["Option", "Meaning"], options)] : []),
    ["```sh", ...examples, "```"].join("\n"),
    ...subcommands,
  ];
}

function settingRows(): string[][] {
  const defaults: Record<string, unknown> = DEFAULT_SETTINGS;
  return propertiesOf(z.toJSONSchema(settingsSchema, { io: "input" })).map(([name, schema]) => [
    `\`${name}\``,
    defaults[name] === undefined ? "none" : `\`${JSON.stringify(defaults[name])}\``,
    typeOf(schema),
    schema.description ?? "",
  ]);
}

export async function referencePages(): Promise<Record<string, string>> {
  const program = await createProgram();
  return {
    "docs/reference/tools.md": page(
      "# MCP tools",
      "Results are text of under 10 KB, followed by unread mail. A refusal sets `isError`, reads " +
        "`TEAM_CODE: cause. Next step.` and has stored nothing, unless it says otherwise. Text limits count characters.",
      ...TOOLS.flatMap(toolSection),
    ),
    "docs/reference/cli.md": page(
      "# Commands",
      "Exit codes: 0 done, 1 refused, 2 usage. `-` in place of text or a file reads stdin. Every command takes:",
      table(
        ["Option", "Meaning"],
        program.options.filter(({ hidden }) => !hidden).map(({ flags, description }) => [`\`${flags}\``, description]),
      ),
      ...program.commands.flatMap((command) => commandSections(command, "crewline")),
    ),
    "docs/reference/settings.md": page(
      "# Settings",
      "Settings live in the journal, and only the person changes them: `crewline init --set NAME=VALUE`, or a " +
        "[team file](../team-file.md). An empty value restores the default. Lists and objects are given as JSON.",
      table(["Setting", "Default", "Type", "Meaning"], settingRows()),
      `Names and ids have up to ${LIMITS.name} characters. The [tool reference](tools.md) gives the other fixed bounds.`,
    ),
  };
}
