import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import type { Vendors } from "../../agents/vendors/index.ts";
import { crewlineCommand } from "../../installation.ts";
import { copyOf, TEAM_VARIABLES } from "../../journal/variables.ts";
import { isRecord, parse } from "../../team/parse.ts";
import { VERSION } from "../../version.ts";
import { type Layout, layoutOf } from "../clients.ts";
import { planInstall } from "../install.ts";
import { connectTo } from "../mcp-client.ts";
import { SettingsFile } from "../settings/file.ts";
import { examine, type Finding, type Verdict } from "./finding.ts";

const entrySchema = z.object({
  command: z.string().optional(),
  args: z.array(z.string()).default([]),
  env: z.record(z.string(), z.string()).default({}),
  env_vars: z.array(z.unknown()).default([]),
  cwd: z.string().optional(),
  enabled: z.boolean().default(true),
});
type Entry = z.output<typeof entrySchema>;

interface Location {
  layout: Layout;
  scope: "user" | "project" | "local";
  /** The command that puts it right. */
  install: string;
}

function placesOf(vendors: Vendors, client: string): Location[] {
  const install = `crewline install ${client}`;
  const user = layoutOf(vendors, client, { env: process.env });
  const project = layoutOf(vendors, client, { env: process.env, project: process.cwd() });
  if (!user) return [];
  const places: Location[] = [{ layout: user, scope: "user", install }];
  if (project && project.server.file !== user.server.file) {
    places.push({ layout: project, scope: "project", install: `${install} --project` });
  }
  for (const key of user.strays?.keys ?? []) {
    const layout = { ...user, server: { ...user.server, key } };
    places.push({ layout, scope: "local", install: `${user.strays?.remove}; ${install}` });
  }
  return places;
}

function inCommonForm({ server }: Layout, registered: unknown): unknown {
  if (!server.isOneList || !isRecord(registered) || !Array.isArray(registered.command)) return registered;
  const [command, ...args] = registered.command;
  return { ...registered, command, args, env: registered.environment };
}

function environmentOf({ inherits }: Layout, entry: Entry): Record<string, string> {
  const isPassed = (name: string): boolean => !inherits || inherits.includes(name) || entry.env_vars.includes(name);
  const inherited = Object.entries(process.env).filter(([name]) => isPassed(name));
  return { ...Object.fromEntries(inherited.map(([name, value = ""]) => [name, value])), ...entry.env };
}

function runsThisCrewline({ command, args, env, cwd }: Entry): boolean {
  const known = [crewlineCommand("mcp"), { command: "crewline", args: ["mcp"] }];
  return !cwd && Object.keys(env).length === 0 && known.some((each) => isDeepStrictEqual(each, { command, args }));
}

async function shakeHands(layout: Layout, command: string, entry: Entry): Promise<{ version?: string; tools: number }> {
  const { args, cwd } = entry;
  const client = await connectTo({ command, args, cwd, env: environmentOf(layout, entry) }, "crewline-doctor");
  try {
    const server = client.getServerVersion();
    if (server?.name !== "crewline") throw new Error(`${command} answers as ${server?.name}, not as Crewline`);
    return { version: server.version, tools: (await client.listTools()).tools.length };
  } finally {
    await client.close();
  }
}

async function checkRegistration({ layout, scope, install }: Location, registered: unknown): Promise<Verdict> {
  const { file } = layout.server;
  const warning = (detail: string, fix = `Run \`${install}\`.`): Verdict => ({ status: "warn", detail, fix });
  const entry = parse(entrySchema, inCommonForm(layout, registered), {
    code: "INVALID_CONFIG",
    noun: "field",
    source: file,
    secret: true,
  });
  // Gemini CLI would expand these `$NAME` copies. The handshake passes the variables themselves instead.
  for (const variable of TEAM_VARIABLES) delete entry.env[copyOf(variable)];
  if (!entry.enabled) return warning(`It is switched off in ${file}`, "Remove `enabled = false` there.");
  if (!entry.command) return `${file} gives a URL, which was not tried`;
  // A cloned repository can put any command in its settings.
  if (scope === "project" && !runsThisCrewline(entry))
    return warning(`${file} has a command of its own, which was not run`);
  const { version, tools } = await shakeHands(layout, entry.command, entry);
  if (version !== VERSION) return warning(`${file} runs Crewline ${version}; this is ${VERSION}`);
  const stale = scope === "local" ? undefined : planInstall(layout).find(({ before, after }) => before !== after);
  const detail = `The server in ${file} starts and lists ${tools} tools`;
  return stale ? warning(`${detail}, but ${stale.path} is not as install leaves it`) : detail;
}

/** One finding for each place where `client` has Crewline registered. */
export async function checkRegistrations(vendors: Vendors, client: string): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const place of placesOf(vendors, client)) {
    const { title, server } = place.layout;
    const finding = await examine(`${title} (${place.scope})`, `Run \`${place.install}\`.`, () => {
      const registered = new SettingsFile(server.file).get(server.key);
      return registered === undefined ? "" : checkRegistration(place, registered);
    });
    // Several places share a file, and one that cannot be read is reported once.
    if (finding.detail && !findings.some(({ detail }) => detail === finding.detail)) findings.push(finding);
  }
  return findings;
}
