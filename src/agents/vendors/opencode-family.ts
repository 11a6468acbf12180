import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { parse } from "jsonc-parser";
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

/**
 * Rules that make it ask before a command or an edit, as it otherwise would not. The last rule that matches wins, and a
 * key that the person's files have keeps its place. These keys are therefore new patterns, and denials are said again.
 */
function permissions(own: readonly Fields[]): Fields {
  const rules: Fields = Object.assign({}, ...own);
  const ask = (tool: string): Fields => {
    const rule = rules[tool] ?? rules["*"];
    const patterns = typeof rule === "string" ? { "*": rule } : fields(rule);
    const tightened = Object.entries(patterns).map(([pattern, action]) => [
      pattern,
      action === "deny" ? action : "ask",
    ]);
    return { "*": "ask", ...Object.fromEntries(tightened) };
  };
  // Kilo's question tool would wait for a person who is not there.
  return { ...own.at(-1), "bash*": ask("bash"), "edit*": ask("edit"), question: "deny" };
}

function prepare(name: string, { cwd, env, endpoint, server }: Launch): Prepared {
  const prefix = name.toUpperCase();
  const inline = parseConfig(env[`${prefix}_CONFIG_CONTENT`]);
  const projectFolders = foldersInRepository(cwd).flatMap((folder) => [join(folder, `.${name}`), folder]);
  const files = [userFolder(name, env), ...projectFolders.reverse()].flatMap((folder) => configFiles(name, folder));
  const rules = [...files.map((file) => parseConfig(readText(file))), inline].map(({ permission }) =>
    typeof permission === "string" ? { "*": permission } : fields(permission),
  );
  const options = { apiKey: "{env:OPENAI_API_KEY}", baseURL: endpoint?.url };
  const config = {
    ...inline,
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
