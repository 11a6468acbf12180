import { existsSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { parse } from "jsonc-parser";
import { parseDocument } from "yaml";
import type { Tokens } from "../drivers/acp-usage.ts";
import { type Fields, fields } from "../drivers/fields.ts";
import { foldersInRepository, homeOf, readText } from "./files.ts";
import {
  type Launch,
  type Prepared,
  type Registration,
  type RegistrationContext,
  SERVER_NAME,
  type Vendor,
} from "./vendor.ts";

// OpenCode and its fork Kilo differ only in the name that their command, files and variables have.

const userFolder = (name: string, env: NodeJS.ProcessEnv): string =>
  resolve(env.XDG_CONFIG_HOME || join(homeOf(env), ".config"), name);
const configFiles = (name: string, folder: string): [string, string] => [
  join(folder, `${name}.json`),
  join(folder, `${name}.jsonc`),
];
const parseConfig = (text = ""): Fields => fields(parse(text));

/** A rule is one action for everything, or an action for each pattern. */
const patternsOf = (rule: unknown): Fields => (typeof rule === "string" ? { "*": rule } : fields(rule));

/** The patterns that `rules` has for a tool, with a question in place of each approval. */
function tightened(rules: Fields, tool: string): Fields {
  const patterns = Object.entries(patternsOf(rules[tool] ?? rules["*"]));
  return Object.fromEntries(patterns.map(([pattern, action]) => [pattern, action === "deny" ? action : "ask"]));
}

/**
 * Rules that make it ask before a command or an edit, as it otherwise would not. The last rule that matches wins, and a
 * key that the person's files have keeps its place. These keys are therefore new patterns, and denials are said again.
 */
function permissions(own: readonly Fields[]): Fields {
  const rules: Fields = Object.assign({}, ...own);
  const ask = (tool: string): Fields => ({ "*": "ask", ...tightened(rules, tool) });
  // Kilo's question tool would wait for a person who is not there.
  return { ...own.at(-1), "bash*": ask("bash"), "edit*": ask("edit"), question: "deny" };
}

/** The agents that Markdown files in a config folder define, each with the fields at the top of its file. */
function agentFiles(folder: string): [name: string, agent: Fields][] {
  return ["agent", "agents", "mode", "modes"].flatMap((kind) => {
    const root = join(folder, kind);
    const files = existsSync(root) ? readdirSync(root, { recursive: true, encoding: "utf8" }) : [];
    return files
      .filter((file) => file.endsWith(".md"))
      .map((file): [string, Fields] => {
        const head = /^\s*---\s*\n([\s\S]*?)^---/m.exec(readText(join(root, file)))?.[1] ?? "";
        return [file.slice(0, -".md".length).replaceAll("\\", "/"), fields(parseDocument(head).toJS())];
      });
  });
}

/** An agent's own rules come after the general ones, so each that has some gets a tightened copy after them. */
function agentPermissions(agents: readonly [name: string, agent: unknown][]): Map<string, Fields> {
  const rules = new Map<string, Fields>();
  for (const [name, agent] of agents) {
    const { tools, permission } = fields(agent);
    // `tools` is the older way to write such rules.
    const switches = Object.entries(fields(tools)).map(([tool, isOn]) => [
      /^(write|patch|multiedit)$/.test(tool) ? "edit" : tool,
      isOn ? "allow" : "deny",
    ]);
    const own = { ...rules.get(name), ...Object.fromEntries(switches), ...patternsOf(permission) };
    if (Object.keys(own).length > 0) rules.set(name, own);
  }
  return new Map(
    [...rules].map(([name, own]) => [name, { "bash*": tightened(own, "bash"), "edit*": tightened(own, "edit") }]),
  );
}

function prepare(name: string, { cwd, env, endpoint, server }: Launch): Prepared {
  const prefix = name.toUpperCase();
  const inline = parseConfig(env[`${prefix}_CONFIG_CONTENT`]);
  const inRepository = foldersInRepository(cwd);
  const projectFolders = inRepository.flatMap((folder) => [join(folder, `.${name}`), folder]);
  const folders = [userFolder(name, env), ...projectFolders.reverse()];
  const files = folders.flatMap((folder) => configFiles(name, folder));
  const configs = [...files.map((file) => parseConfig(readText(file))), inline];
  const rules = configs.map(({ permission }) => patternsOf(permission));
  const agentFolders = [
    userFolder(name, env),
    ...[homeOf(env), ...inRepository].map((folder) => join(folder, `.${name}`)),
  ];
  const agents = agentPermissions([
    ...configs.flatMap(({ agent, mode }) => Object.entries({ ...fields(agent), ...fields(mode) })),
    ...agentFolders.flatMap(agentFiles),
  ]);
  const agent = { ...fields(inline.agent) };
  for (const [each, added] of agents) {
    const own = fields(agent[each]);
    agent[each] = { ...own, permission: { ...patternsOf(own.permission), ...added } };
  }
  const options = { apiKey: "{env:OPENAI_API_KEY}", baseURL: endpoint?.url };
  const config = {
    ...inline,
    agent,
    // The person's own registration would start first, and take the member's place from the server that ACP names.
    mcp: { ...fields(inline.mcp), [SERVER_NAME]: { enabled: false } },
    ...(server && { experimental: { ...fields(inline.experimental), mcp_timeout: server.timeoutSeconds * 1_000 } }),
    ...(endpoint && { provider: { ...fields(inline.provider), openai: { options } } }),
  };
  return {
    env: {
      [`${prefix}_PERMISSION`]: JSON.stringify(permissions([...rules, parseConfig(env[`${prefix}_PERMISSION`])])),
      [`${prefix}_CONFIG_CONTENT`]: JSON.stringify(config),
      // A stored login would win over the chosen key.
      ...(endpoint && { [`${prefix}_AUTH_CONTENT`]: "{}" }),
    },
  };
}

const TOKENS_OF_SESSION = `
  WITH RECURSIVE family(id) AS (SELECT ? UNION SELECT session.id FROM session JOIN family ON parent_id = family.id)
  SELECT sum(tokens_input) AS inputTokens, sum(tokens_output) AS outputTokens, sum(tokens_reasoning) AS thoughtTokens,
    sum(tokens_cache_write) AS cachedWriteTokens
  FROM session WHERE id IN family`;

/** Over ACP it counts only a turn's last request. Its database has them all, and those of subagents. */
async function storedTotal(name: string, sessionId: string, env: NodeJS.ProcessEnv): Promise<Tokens> {
  const { default: Sqlite } = await import("better-sqlite3");
  const data = env.XDG_DATA_HOME || join(homeOf(env), ".local", "share");
  const db = new Sqlite(resolve(data, name, env[`${name.toUpperCase()}_DB`] || `${name}.db`), { readonly: true });
  try {
    return fields(db.prepare(TOKENS_OF_SESSION).get(sessionId));
  } finally {
    db.close();
  }
}

function registration(name: string, { env, project, asked, timeoutSeconds }: RegistrationContext): Registration {
  const folder = project ?? userFolder(name, env);
  const [plain, commented] = configFiles(name, folder);
  const file = existsSync(commented) ? commented : plain;
  return {
    root: project ?? resolve(env.XDG_CONFIG_HOME || homeOf(env)),
    server: {
      file,
      key: ["mcp", SERVER_NAME],
      isOneList: true,
      options: () => ({ type: "local", timeout: timeoutSeconds * 1_000 }),
    },
    lists: [],
    // It runs every tool unasked unless a rule says otherwise.
    values: asked.map((tool) => ({ file, key: ["permission", `${SERVER_NAME}_${tool}`], value: "ask" })),
    skills: join(folder, project ? `.${name}` : "", "skills"),
  };
}

export function openCodeFamily(name: string, title: string): Vendor {
  const prefix = name.toUpperCase();
  return {
    title,
    preset: { driver: "acp", command: name, args: ["acp"] },
    sessionVariables: new RegExp(`^${prefix}_(PID|CLIENT|RUN_ID|PROCESS_ROLE)$`),
    userVariables: [`${prefix}_CONFIG`, `${prefix}_CONFIG_DIR`],
    counting: { storedTotal: (sessionId, env) => storedTotal(name, sessionId, env) },
    prepare: (launch) => prepare(name, launch),
    registration: (context) => registration(name, context),
  };
}
