import { dirname, join, resolve } from "node:path";
import { copyOf, TEAM_VARIABLES } from "../../journal/variables.ts";
import { Refusal } from "../../team/refusal.ts";
import { foldersUpFrom, homeOf, readJson, readText } from "./files.ts";
import {
  type Launch,
  type Prepared,
  type Registration,
  type RegistrationContext,
  SERVER_NAME,
  type Vendor,
} from "./vendor.ts";

const geminiHome = (env: NodeJS.ProcessEnv): string => resolve(env.GEMINI_CLI_HOME || homeOf(env));

function trusts(folder: string, env: NodeJS.ProcessEnv): boolean {
  const file = env.GEMINI_CLI_TRUSTED_FOLDERS_PATH ?? join(geminiHome(env), ".gemini", "trustedFolders.json");
  const rules = Object.entries(readJson(file))
    .map(([path, rule]) => ({ path: rule === "TRUST_PARENT" ? dirname(resolve(path)) : resolve(path), rule }))
    .filter(({ path }) => foldersUpFrom(folder).includes(path));
  return rules.length > 0 && rules.every(({ rule }) => rule === "TRUST_FOLDER" || rule === "TRUST_PARENT");
}

/** With any other method of login, Gemini CLI ignores the variables and bills that login. */
function requireKeyLogin(env: NodeJS.ProcessEnv): void {
  const file = join(geminiHome(env), ".gemini", "settings.json");
  const method = /"selectedType"\s*:\s*"([^"]+)"/.exec(readText(file))?.[1];
  if (!method || method === "gemini-api-key") return;
  const cause = `Gemini CLI is set to log in with ${method}, and would ignore the endpoint and key that it is given.`;
  throw new Refusal(
    "INVALID_CONFIG",
    cause,
    "Choose an API key with /auth, or give the kind a GEMINI_CLI_HOME of its own.",
  );
}

function prepare({ project, env, endpoint, isTrusted }: Launch): Prepared {
  if (endpoint) requireKeyLogin(env);
  // A worktree of a trusted project is a new folder to Gemini CLI, where it would ignore the team's server.
  return { args: isTrusted || trusts(project, env) ? ["--skip-trust"] : [] };
}

function registration({ env, project, approved, timeoutSeconds }: RegistrationContext): Registration {
  const root = project ?? geminiHome(env);
  const file = join(root, ".gemini", "settings.json");
  const copies = Object.fromEntries(TEAM_VARIABLES.map((variable) => [copyOf(variable), `$${variable}`]));
  return {
    root,
    server: {
      file,
      key: ["mcpServers", SERVER_NAME],
      options: () => ({ timeout: timeoutSeconds * 1_000, env: copies }),
    },
    // The entry's own `trust` would approve every tool.
    lists: [{ file, key: ["tools", "allowed"], items: approved.map((tool) => `mcp_${SERVER_NAME}_${tool}`) }],
    skills: join(root, ".gemini", "skills"),
  };
}

export const vendor: Vendor = {
  title: "Gemini CLI",
  preset: { driver: "acp", command: "gemini", args: ["--acp", `--allowed-mcp-server-names=${SERVER_NAME}`] },
  sessionVariables: /^GEMINI_(CLI_IDE_\w+|SESSION_ID|PROJECT_DIR)$/,
  userVariables: [
    "GEMINI_CLI_HOME",
    "GEMINI_API_KEY",
    "GOOGLE_API_KEY",
    "GOOGLE_CLOUD_PROJECT",
    "GOOGLE_GEMINI_BASE_URL",
  ],
  api: {
    url: "GOOGLE_GEMINI_BASE_URL",
    key: "GEMINI_API_KEY",
    otherCredentials: ["GOOGLE_API_KEY"],
    companions: ["GEMINI_CLI_CUSTOM_HEADERS"],
  },
  models: /^gemini-/,
  counting: { inputIncludesCache: true },
  prepare,
  registration,
};
