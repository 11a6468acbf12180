import { join, resolve } from "node:path";
import { listOf, unique } from "../../team/text.ts";
import { fields, string } from "../drivers/fields.ts";
import { KEY_VARIABLE } from "./codex-thread.ts";
import { homeOf } from "./files.ts";
import {
  type Launch,
  type Prepared,
  type Registration,
  type RegistrationContext,
  type Role,
  SERVER_NAME,
  type Vendor,
} from "./vendor.ts";

const SANDBOX_MODES = ["read-only", "workspace-write", "danger-full-access"];

const configFolder = (env: NodeJS.ProcessEnv): string => resolve(env.CODEX_HOME || join(homeOf(env), ".codex"));

function prepare({ cwd, project, isTrusted }: Launch): Prepared {
  const entries = unique([cwd, project]).map((folder) => `${JSON.stringify(folder)}={trust_level="trusted"}`);
  return { args: isTrusted ? ["--config", `projects={${entries.join(",")}}`] : [] };
}

async function parseRole(text: string): Promise<Role> {
  const file = (await import("@decimalturn/toml-patch")).parse(text);
  const mode = string(file.sandbox_mode);
  // A misspelt "read-only" must not make a role that may edit.
  if (mode && !SANDBOX_MODES.includes(mode)) throw new Error(`sandbox_mode must be one of ${listOf(SANDBOX_MODES)}`);
  return {
    name: string(file.name),
    description: string(file.description),
    instructions: string(file.developer_instructions).trim(),
    model: string(file.model),
    effort: string(file.model_reasoning_effort),
    isReadOnly: mode === "read-only",
  };
}

function registration({ env, project, approved, forwarded, timeoutSeconds, read }: RegistrationContext): Registration {
  const folder = project ? join(project, ".codex") : configFolder(env);
  const providerKeys = (): string[] =>
    Object.values(fields(read(join(configFolder(env), "config.toml"), ["model_providers"]))).flatMap(
      (provider) => string(fields(provider).env_key) || [],
    );
  return {
    root: project ?? resolve(env.CODEX_HOME || homeOf(env)),
    server: {
      file: join(folder, "config.toml"),
      key: ["mcp_servers", SERVER_NAME],
      options: () => ({
        // Codex gives a server only the variables that it is told to. These are names: no value is ever stored.
        env_vars: unique([...forwarded, ...providerKeys()]),
        omit_tools_from: ["deferred", "code_mode"],
        tool_timeout_sec: timeoutSeconds,
        // Left unset, Codex would decide from each tool's annotations.
        default_tools_approval_mode: "prompt",
        tools: Object.fromEntries(approved.map((tool) => [tool, { approval_mode: "approve" }])),
      }),
    },
    lists: [],
    skills: join(folder, "skills"),
    inherits: ["HOME", "PATH", "LANG", "TERM", "TMPDIR"],
  };
}

export const vendor: Vendor = {
  title: "Codex",
  preset: { driver: "codex", command: "codex" },
  sessionVariables: /^CODEX_(SESSION_ID|SANDBOX\w*|CI)$/,
  userVariables: ["CODEX_HOME", "CODEX_API_KEY", "OPENAI_API_KEY", "OPENAI_BASE_URL"],
  api: { key: KEY_VARIABLE },
  models: /^(gpt-|codex-|o\d)/,
  roles: { folder: ".codex/agents", extension: ".toml", parse: parseRole },
  prepare,
  conversation: (meta) => meta.threadId,
  terminal: async (meta) => (await import("./codex-terminal.ts")).codexTerminal(meta, configFolder(process.env)),
  usageSince: async (thread, since, env) =>
    (await import("./codex-rollout.ts")).usageSince(thread, since, configFolder(env)),
  registration,
  registerUrl: (url, token) => `codex mcp add ${SERVER_NAME} --url '${url}' --bearer-token-env-var ${token}`,
};
