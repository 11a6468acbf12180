import { dirname, join, resolve } from "node:path";
import { parse } from "jsonc-parser";
import { replaceFile } from "../../system/files.ts";
import { fields } from "../drivers/fields.ts";
import { homeOf, readText } from "./files.ts";
import {
  type Launch,
  type Prepared,
  type Registration,
  type RegistrationContext,
  SERVER_NAME,
  type Vendor,
} from "./vendor.ts";

/** These would wait for a person who is not there, or change what it asks about. */
const CLASHING_TOOLS = ["ask_user_question", "enter_plan_mode", "exit_plan_mode"];

/** Without `alwaysLoadTools`, for which ACP has no field, the model must search for each tool before it can call it. */
const serverOptions = (timeoutSeconds: number): Record<string, unknown> => ({
  timeout: timeoutSeconds * 1_000,
  alwaysLoadTools: true,
});

const SYSTEM_FOLDERS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: "/Library/Application Support/QwenCode",
  win32: "C:\\ProgramData\\qwen-code",
};

const configFolder = (env: NodeJS.ProcessEnv): string => resolve(env.QWEN_HOME || join(homeOf(env), ".qwen"));

/**
 * After each turn it would ask the model what the person might type next. Only a settings file turns that off, so it
 * gets a copy of the machine's defaults with that one change.
 */
function defaultsWithoutSuggestions(env: NodeJS.ProcessEnv): string {
  const { QWEN_CODE_SYSTEM_SETTINGS_PATH: settings, QWEN_CODE_SYSTEM_DEFAULTS_PATH: named } = env;
  const folder = settings ? dirname(settings) : (SYSTEM_FOLDERS[process.platform] ?? "/etc/qwen-code");
  const defaults = fields(parse(readText(named || join(folder, "system-defaults.json"))));
  const copy = join(configFolder(env), "crewline-defaults.json");
  replaceFile(copy, JSON.stringify({ ...defaults, ui: { ...fields(defaults.ui), enableFollowupSuggestions: false } }));
  return copy;
}

function prepare({ env: inherited, server, endpoint, model }: Launch): Prepared {
  // Over ACP it takes only the models that its settings list.
  const args = [...(endpoint ? ["--auth-type=openai"] : []), ...(model ? [`--model=${model}`] : [])];
  const env = {
    // Its first turn would otherwise begin before its servers have listed their tools.
    QWEN_CODE_LEGACY_MCP_BLOCKING: "1",
    QWEN_CODE_SYSTEM_DEFAULTS_PATH: defaultsWithoutSuggestions(inherited),
  };
  const prepared = { args, env, hasModel: true };
  if (!server || "url" in server) return prepared;
  const entry = { command: server.command, args: server.args, ...serverOptions(server.timeoutSeconds) };
  const config = JSON.stringify({ mcpServers: { [server.name]: entry } });
  return { ...prepared, args: [...args, `--mcp-config=${config}`], hasServer: true };
}

function registration({ env, project, approved, asked, timeoutSeconds }: RegistrationContext): Registration {
  const folder = project ? join(project, ".qwen") : configFolder(env);
  const file = join(folder, "settings.json");
  const rules = (tools: readonly string[]): string[] => tools.map((tool) => `mcp__${SERVER_NAME}__${tool}`);
  return {
    root: project ?? resolve(env.QWEN_HOME || homeOf(env)),
    server: { file, key: ["mcpServers", SERVER_NAME], options: () => serverOptions(timeoutSeconds) },
    lists: [
      { file, key: ["permissions", "allow"], items: rules(approved) },
      { file, key: ["permissions", "ask"], items: rules(asked) },
    ],
    skills: join(folder, "skills"),
  };
}

export const vendor: Vendor = {
  title: "Qwen Code",
  preset: {
    driver: "acp",
    command: "qwen",
    // In its own default mode, a classifier decides about commands and every edit passes.
    args: [
      "--acp",
      "--approval-mode=default",
      `--allowed-tools=mcp__${SERVER_NAME}`,
      `--exclude-tools=${CLASHING_TOOLS.join(",")}`,
    ],
  },
  sessionVariables:
    /^QWEN_CODE_(CLI|MODEL\w*|\w+_ID|\w+_PID|PROJECT_DIR|NO_RELAUNCH|STARTUP_VERSION|(MANAGED|PRIVATE)_\w+)$/,
  userVariables: ["QWEN_HOME", "OPENAI_MODEL"],
  counting: {
    inputIncludesCache: true,
    outputIncludesThoughts: true,
    tokensIn: ({ _meta }) => (_meta?.usage ? fields(_meta.usage) : undefined),
  },
  prepare,
  registration,
};
