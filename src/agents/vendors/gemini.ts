import { dirname, join, resolve } from "node:path";
import { parse } from "jsonc-parser";
import { copyOf, TEAM_VARIABLES } from "../../journal/variables.ts";
import { Refusal } from "../../team/refusal.ts";
import { type Fields, fields, string } from "../drivers/fields.ts";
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

const settingsIn = (folder: string): Fields => fields(parse(readText(join(folder, ".gemini", "settings.json"))));

/** With any other method of login, Gemini CLI ignores the variables and bills that login. */
function requireKeyLogin({ security }: Fields): void {
  const method = string(fields(fields(security).auth).selectedType);
  if (!method || method === "gemini-api-key") return;
  const cause = `Gemini CLI is set to log in with ${method}, and would ignore the endpoint and key that it is given.`;
  throw new Refusal(
    "INVALID_CONFIG",
    cause,
    "Choose an API key with /auth, or give the kind a GEMINI_CLI_HOME of its own.",
  );
}

/** Lets the team's tools run unasked. Either option replaces a list in the person's settings, so it repeats that list. */
function allowServer(settings: readonly Fields[]): string[] {
  const own = (section: string): unknown[] =>
    settings.map((file) => fields(file[section]).allowed).findLast(Array.isArray) ?? [];
  const [servers, tools] = [own("mcp"), own("tools")];
  // A list of servers also switches all others off, so none is given unless the person has one.
  return servers.length > 0
    ? [`--allowed-mcp-server-names=${[...servers, SERVER_NAME].join(",")}`]
    : [`--allowed-tools=${[...tools, `mcp_${SERVER_NAME}_*`].join(",")}`];
}

function prepare({ cwd, project, env, endpoint, server, ...launch }: Launch): Prepared {
  const own = settingsIn(geminiHome(env));
  if (endpoint) requireKeyLogin(own);
  const isTrusted = launch.isTrusted || trusts(project, env);
  const allowance = server ? allowServer(isTrusted ? [own, settingsIn(cwd)] : [own]) : [];
  // A worktree of a trusted project is a new folder to Gemini CLI, where it would ignore the team's server.
  return { args: [...allowance, ...(isTrusted ? ["--skip-trust"] : [])] };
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
  preset: { driver: "acp", command: "gemini", args: ["--acp"] },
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
