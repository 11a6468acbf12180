import { basename, join, resolve } from "node:path";
import { fields } from "../drivers/fields.ts";
import { foldersUpFrom, homeOf, readJson } from "./files.ts";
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

const configFolder = (env: NodeJS.ProcessEnv): string => resolve(env.CLAUDE_CONFIG_DIR || join(homeOf(env), ".claude"));
const stateFolder = (env: NodeJS.ProcessEnv): string => resolve(env.CLAUDE_CONFIG_DIR || homeOf(env));
const projectKey = (folder: string): string => folder.replaceAll("\\", "/");

function isTrusted(folder: string, env: NodeJS.ProcessEnv): boolean {
  const projects = fields(readJson(join(stateFolder(env), ".claude.json")).projects);
  return foldersUpFrom(folder).some((path) => fields(projects[projectKey(path)]).hasTrustDialogAccepted === true);
}

function prepare({ project, env, endpoint: { url, key } }: Launch): Prepared {
  return {
    // Without a terminal, Claude Code runs a folder's hooks whether or not the person has trusted it.
    args: isTrusted(project, env) ? [] : ["--setting-sources=user"],
    env: { ...(url && { ANTHROPIC_BASE_URL: url }), ...(key && { ANTHROPIC_API_KEY: key }) },
  };
}

/** The variable goes stale when the person clears the conversation. Claude Code's note of its own process does not. */
function conversation(): unknown {
  const note = readJson(join(configFolder(process.env), "sessions", `${process.ppid}.json`));
  return note.sessionId ?? process.env.CLAUDE_CODE_SESSION_ID;
}

/** Claude Code's inbox socket. A message there joins the running turn at its next step, or starts a turn. */
async function terminal(): Promise<Terminal | undefined> {
  const { CLAUDE_CODE_MESSAGING_SOCKET: path, CLAUDE_CODE_MESSAGING_TOKEN: token } = process.env;
  // Everything below a session inherits these, other sessions' servers too. The socket is named for its owner's pid.
  if (!path || !token || basename(path) !== `${process.ppid}.sock`) return undefined;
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

function registration({ env, project, approved }: RegistrationContext): Registration {
  const root = project ?? stateFolder(env);
  const folder = project ? join(project, ".claude") : configFolder(env);
  const settings = join(folder, project ? "settings.local.json" : "settings.json");
  const key = ["mcpServers", SERVER_NAME];
  const rules = (tools: readonly string[]): string[] => tools.map((tool) => `mcp__${SERVER_NAME}__${tool}`);
  return {
    root,
    server: {
      file: join(root, project ? ".mcp.json" : ".claude.json"),
      key,
      options: () => ({ type: "stdio", alwaysLoad: true }),
    },
    lists: [
      { file: settings, key: ["permissions", "allow"], items: rules(approved) },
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
  prepare,
  conversation,
  terminal,
  registration,
  registerUrl: (url, token) =>
    `claude mcp add --transport http ${SERVER_NAME} '${url}' --header 'Authorization: Bearer \${${token}}'`,
};
