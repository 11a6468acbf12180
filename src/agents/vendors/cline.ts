import { join, resolve } from "node:path";
import type { ToolCallUpdate } from "@agentclientprotocol/sdk";
import { replaceFile } from "../../system/files.ts";
import { Refusal } from "../../team/refusal.ts";
import type { Tokens } from "../drivers/acp-usage.ts";
import { count, fields, string } from "../drivers/fields.ts";
import { homeOf, readJson } from "./files.ts";
import {
  type Launch,
  type Prepared,
  type Registration,
  type RegistrationContext,
  SERVER_NAME,
  type Vendor,
} from "./vendor.ts";

/** It refuses a file that gives a server more seconds than this. */
const LONGEST_TIMEOUT_S = 3_600;
/** Its hub is one daemon for all sessions, the person's too, with the variables of whichever started it. */
const NO_HUB = { CLINE_SESSION_BACKEND_MODE: "local" };
const PATCHED_FILE = /^\s*\*\*\*\s*(?:\w+ File|Move to):(.*)$/gim;

const clineFolder = (env: NodeJS.ProcessEnv): string => resolve(env.CLINE_DIR || join(homeOf(env), ".cline"));
const dataFolder = (env: NodeJS.ProcessEnv): string => resolve(env.CLINE_DATA_DIR || join(clineFolder(env), "data"));
const settingsFolder = (env: NodeJS.ProcessEnv): string => join(dataFolder(env), "settings");
const serversFile = (env: NodeJS.ProcessEnv): string =>
  resolve(env.CLINE_MCP_SETTINGS_PATH || join(settingsFolder(env), "cline_mcp_settings.json"));

/** It ignores the servers that ACP gives it and reads one file, so it gets a copy of the person's with the team's added. */
function prepare({ env, server, endpoint }: Launch): Prepared {
  if (endpoint?.url) {
    const nextStep = "Set the endpoint with `cline auth`, and leave base_url out.";
    throw new Refusal("INVALID_CONFIG", "Cline cannot be given an endpoint at launch.", nextStep);
  }
  if (!server || "url" in server) return { env: NO_HUB };
  const { name, command, args, timeoutSeconds } = server;
  const entry = { command, args, timeout: Math.min(timeoutSeconds, LONGEST_TIMEOUT_S) };
  const mcpServers = { ...fields(readJson(serversFile(env)).mcpServers), [name]: entry };
  const copy = join(settingsFolder(env), "crewline_mcp_settings.json");
  replaceFile(copy, JSON.stringify({ mcpServers }));
  return { env: { ...NO_HUB, CLINE_MCP_SETTINGS_PATH: copy }, hasServer: true };
}

/** Its titles are a tool's name and the start of its input, and it gives no locations. It asks even before reading. */
function readCall(call: ToolCallUpdate): ToolCallUpdate {
  const [title] = (call.title ?? "").split(": ");
  const input = fields(call.rawInput);
  const at = (paths: unknown[]): ToolCallUpdate => ({
    ...call,
    title,
    locations: paths.map((path) => ({ path: string(path).trim() })),
  });
  switch (title) {
    case "run_commands": {
      const { commands } = input;
      const isPlain = Array.isArray(commands) && commands.every((command) => typeof command === "string");
      return { ...call, title, rawInput: { command: isPlain ? commands.join("\n") : JSON.stringify(call.rawInput) } };
    }
    case "apply_patch":
      return { ...at([...string(input.input).matchAll(PATCHED_FILE)].map(([, path]) => path)), kind: "edit" };
    case "editor":
      return at([input.path]);
    case "read_files":
      return at(Array.isArray(input.files) ? input.files.map((file) => fields(file).path ?? file) : []);
    case "search_codebase":
      return at(["."]);
    default:
      return { ...call, title: title || call.title };
  }
}

/** Over ACP it counts nothing. Its record of the session does. */
async function storedTotal(sessionId: string, env: NodeJS.ProcessEnv): Promise<Tokens> {
  const sessions = env.CLINE_SESSION_DATA_DIR || join(dataFolder(env), "sessions");
  const { aggregateUsage } = fields(readJson(join(sessions, sessionId, `${sessionId}.json`)).metadata);
  const { inputTokens, outputTokens, cacheReadTokens } = fields(aggregateUsage);
  return {
    inputTokens: count(inputTokens),
    outputTokens: count(outputTokens),
    cachedReadTokens: count(cacheReadTokens),
  };
}

function registration({ env, project, timeoutSeconds }: RegistrationContext): Registration | undefined {
  if (project) return undefined;
  return {
    root: resolve(env.CLINE_DIR || homeOf(env)),
    server: {
      file: serversFile(env),
      key: ["mcpServers", SERVER_NAME],
      options: () => ({ timeout: Math.min(timeoutSeconds, LONGEST_TIMEOUT_S) }),
    },
    lists: [],
    skills: join(clineFolder(env), "skills"),
  };
}

export const vendor: Vendor = {
  title: "Cline",
  preset: { driver: "acp", command: "cline", args: ["--acp"] },
  userVariables: ["CLINE_DIR", "CLINE_DATA_DIR", "CLINE_PROVIDER", "CLINE_MODEL", "CLINE_API_KEY"],
  api: { key: "CLINE_API_KEY" },
  counting: { inputIncludesCache: true, storedTotal },
  startsServersLate: true,
  prepare,
  readCall,
  registration,
};
