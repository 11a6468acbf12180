import { basename, join } from "node:path";
import { type Fields, fields, string } from "../drivers/fields.ts";
import {
  answersAbout,
  configFolder,
  projectKey,
  readSettings,
  readState,
  stateFolder,
  unapprovedServers,
} from "./claude-project.ts";
import { foldersUpFrom, readJson } from "./files.ts";
import {
  type Launch,
  NOTIFY_TIMEOUT_MS,
  type Prepared,
  type Registration,
  type RegistrationContext,
  SERVER_NAME,
  type Terminal,
  type Vendor,
} from "./vendor.ts";

/** Claude Code asks once whether to use a key that it finds, and files the answer under the key's last 20 characters. */
function isKeyUnwanted(env: NodeJS.ProcessEnv, state: Fields): boolean {
  const key = env.ANTHROPIC_API_KEY?.trim().slice(-20);
  const isIn = (answers: unknown): boolean => Array.isArray(answers) && answers.includes(key);
  const { approved, rejected } = fields(state.customApiKeyResponses);
  if (!key || isIn(approved)) return false;
  // A key that nobody was asked about is used only where there is no other login, as in CI.
  return isIn(rejected) || Boolean(state.oauthAccount || env.CLAUDE_CODE_OAUTH_TOKEN);
}

function prepare({ cwd, project, env: inherited, endpoint, server, ...launch }: Launch): Prepared {
  const state = readState(inherited);
  const answers = answersAbout(project, state);
  const isTrusted = launch.isTrusted || answers.some(({ hasTrustDialogAccepted }) => hasTrustDialogAccepted === true);
  const files = readSettings(inherited, isTrusted ? project : undefined);
  const env: NodeJS.ProcessEnv = Object.assign({}, inherited, ...files.map((file) => fields(file.env)));
  const url = endpoint?.url ?? env.ANTHROPIC_BASE_URL;
  return {
    // Without a terminal, Claude Code runs a folder's hooks whether or not the person has trusted it.
    args: isTrusted ? [] : ["--setting-sources=user"],
    // This makes it ignore the endpoints and logins in its own settings, which would otherwise win.
    env: endpoint && { CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST: "1", ...(url && { ANTHROPIC_BASE_URL: url }) },
    settings: {
      disabledMcpjsonServers: unapprovedServers(cwd, [...files, ...answers]).filter((name) => name !== server?.name),
      ...(!endpoint && isKeyUnwanted(env, state) && { env: { ANTHROPIC_API_KEY: "" } }),
      // Crewline's plugin would start a second server beside the one that the launch provides.
      enabledPlugins: { [`${SERVER_NAME}@${SERVER_NAME}`]: false },
      // The person's own registration would seat a workflow's worker in their team.
      ...(!server && { deniedMcpServers: [{ serverName: SERVER_NAME }] }),
    },
  };
}

/** Names the login in Claude Code's answer to `initialize`, without the person's address. */
export function describeLogin({ apiProvider, apiKeySource, tokenSource, subscriptionType }: Fields): string {
  if (apiProvider !== "firstParty") return `the provider ${string(apiProvider)}`;
  if (subscriptionType) return `a ${string(subscriptionType)} subscription`;
  const source = tokenSource === "ANTHROPIC_AUTH_TOKEN" ? tokenSource : (apiKeySource ?? tokenSource);
  return `the key from ${string(source)}`;
}

/** Permission rules for editing a path or anything below it. They are patterns, in which C:\x is written //c/x. */
export function editRules(path: string): string[] {
  const posix = projectKey(path).replace(/^([A-Za-z]):/, (_, drive) => `/${drive.toLowerCase()}`);
  const pattern = `/${posix.replace(/[*?[\]()]/g, "\\$&")}`;
  return [`Edit(${pattern})`, `Edit(${pattern}/**)`];
}

/** What the Claude Code that started this server has noted about its own process. */
const parentsNote = (): Fields => readJson(join(configFolder(process.env), "sessions", `${process.ppid}.json`));

/** The variable goes stale when the person clears the conversation. The note does not. */
function conversation(): unknown {
  return parentsNote().sessionId ?? process.env.CLAUDE_CODE_SESSION_ID;
}

/** A socket is named for its owner's pid. On Windows the inbox is a pipe with a random name, which the note gives. */
function isParentsInbox(path: string): boolean {
  return basename(path) === `${process.ppid}.sock` || parentsNote().messagingSocketPath === path;
}

/** Claude Code's inbox socket. A message there joins the running turn at its next step, or starts a turn. */
async function terminal(): Promise<Terminal | undefined> {
  const { CLAUDE_CODE_MESSAGING_SOCKET: path, CLAUDE_CODE_MESSAGING_TOKEN: token } = process.env;
  // Everything below a session inherits these, other sessions' servers too.
  if (!path || !token || !isParentsInbox(path)) return undefined;
  const [{ createConnection }, { finished }] = await Promise.all([import("node:net"), import("node:stream/promises")]);
  return {
    isReady: async () => true,
    async notify(content) {
      const lines = [
        { type: "auth", token },
        { type: "user", message: { role: "user", content } },
      ];
      const socket = createConnection({ path, signal: AbortSignal.timeout(NOTIFY_TIMEOUT_MS) }).resume();
      await finished(socket.end(lines.map((line) => `${JSON.stringify(line)}\n`).join("")), { readable: false });
    },
  };
}

function registration({ env, project, approved, asked, read }: RegistrationContext): Registration {
  const root = project ?? stateFolder(env);
  const folder = project ? join(project, ".claude") : configFolder(env);
  const settings = join(folder, project ? "settings.local.json" : "settings.json");
  const key = ["mcpServers", SERVER_NAME];
  const rules = (tools: readonly string[]): string[] => tools.map((tool) => `mcp__${SERVER_NAME}__${tool}`);
  // A rule to ask beats a rule to allow, so it is left out where the person has chosen to allow.
  const allowed = [read(settings, ["permissions", "allow"])].flat();
  const toAsk = rules(asked).filter((rule) => !allowed.includes(rule) && !allowed.includes(`mcp__${SERVER_NAME}`));
  return {
    root,
    server: {
      file: join(root, project ? ".mcp.json" : ".claude.json"),
      key,
      options: () => ({ type: "stdio", alwaysLoad: true }),
    },
    lists: [
      { file: settings, key: ["permissions", "allow"], items: rules(approved) },
      // In its auto mode, a tool that is on neither list is left to a classifier.
      { file: settings, key: ["permissions", "ask"], items: toAsk },
      ...(project ? [{ file: settings, key: ["enabledMcpjsonServers"], items: [SERVER_NAME] }] : []),
    ],
    skills: join(folder, "skills"),
    // A plain `claude mcp add` files the server under the repository's path.
    strays: {
      keys: foldersUpFrom(process.cwd()).map((path) => ["projects", projectKey(path), ...key]),
      remove: `claude mcp remove -s local ${SERVER_NAME}`,
    },
  };
}

export const vendor: Vendor = {
  title: "Claude Code",
  preset: { driver: "claude", command: "claude" },
  sessionVariables:
    /^CLAUDE_(PID|PROJECT_DIR|ENV_FILE|PLUGIN_\w+|CODE_(ENTRYPOINT|EXECPATH|SSE_PORT|\w*SESSION\w*|(MESSAGING|TEAM|AGENT)_\w+))$/,
  userVariables: [
    ...["CLAUDE_CONFIG_DIR", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_TMPDIR"],
    ...["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_BASE_URL"],
    ...["DISABLE_TELEMETRY", "DISABLE_ERROR_REPORTING", "DISABLE_AUTOUPDATER"],
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
  ],
  api: {
    url: "ANTHROPIC_BASE_URL",
    key: "ANTHROPIC_API_KEY",
    otherCredentials: ["ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"],
    companions: [
      "ANTHROPIC_CUSTOM_HEADERS",
      ...["BEDROCK", "VERTEX", "FOUNDRY", "MANTLE", "ANTHROPIC_AWS", "ANTHROPIC_GOOGLE_CLOUD"].map(
        (cloud) => `CLAUDE_CODE_USE_${cloud}`,
      ),
    ],
  },
  models: /^(claude-|(sonnet|opus|opusplan|haiku)\b)/,
  roles: {
    folder: ".claude/agents",
    extension: ".md",
    parse: async (text) => (await import("./claude-role.ts")).parseRole(text),
  },
  prepare,
  conversation,
  terminal,
  usageSince: async (...which) => (await import("./claude-transcript.ts")).usageSince(...which),
  registration,
  registerUrl: (url, token) =>
    `claude mcp add --transport http ${SERVER_NAME} '${url}' --header 'Authorization: Bearer \${${token}}'`,
};
