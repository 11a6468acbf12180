import { join, resolve } from "node:path";
import type { Trouble } from "../../team/runs/state.ts";
import { homeOf } from "./files.ts";
import {
  type Launch,
  type Prepared,
  type Registration,
  type RegistrationContext,
  SERVER_NAME,
  type Vendor,
} from "./vendor.ts";

const serverOptions = (timeoutSeconds: number): Record<string, unknown> => ({
  type: "local",
  tools: ["*"],
  timeout: timeoutSeconds * 1_000,
});

function prepare({ server }: Launch): Prepared {
  // With this set, it would ask about nothing.
  const env = { COPILOT_ALLOW_ALL: "false" };
  if (!server || "url" in server) return { env };
  // Over ACP it drops every server that is not reached by URL.
  const entry = { command: server.command, args: server.args, ...serverOptions(server.timeoutSeconds) };
  const config = JSON.stringify({ mcpServers: { [server.name]: entry } });
  return { env, args: [`--additional-mcp-config=${config}`], hasServer: true };
}

/** It tells of a refused request in a message, after one about each retry. */
function troubleIn(lastWords: string): Trouble | undefined {
  const detail = /(?:^|Retrying\.\.\.)Error: (Auth(?:entic|oriz)ation .*)$/s.exec(lastWords)?.[1];
  return detail ? { kind: "login", detail } : undefined;
}

function registration({ env, project, timeoutSeconds }: RegistrationContext): Registration {
  const folder = project ? join(project, ".github") : resolve(env.COPILOT_HOME || join(homeOf(env), ".copilot"));
  return {
    root: project ?? resolve(env.COPILOT_HOME || homeOf(env)),
    server: {
      file: join(folder, project ? "mcp.json" : "mcp-config.json"),
      key: ["mcpServers", SERVER_NAME],
      options: () => serverOptions(timeoutSeconds),
    },
    lists: [],
    skills: join(folder, "skills"),
  };
}

export const vendor: Vendor = {
  title: "Copilot CLI",
  // Its requests name a tool without its server, so the team's tools could not be told from others.
  preset: { driver: "acp", command: "copilot", args: ["--acp", `--allow-tool=${SERVER_NAME}`] },
  sessionVariables: /^COPILOT_(AGENT_SESSION_ID|CLI_(BINARY_VERSION|RESOLVED_DIST_DIR))$/,
  userVariables: ["COPILOT_HOME", "COPILOT_GITHUB_TOKEN", "COPILOT_MODEL", "COPILOT_AUTO_UPDATE"],
  api: {
    url: "COPILOT_PROVIDER_BASE_URL",
    key: "COPILOT_PROVIDER_API_KEY",
    otherCredentials: ["COPILOT_PROVIDER_API_KEY_COMMAND", "COPILOT_PROVIDER_BEARER_TOKEN"],
    companions: ["COPILOT_PROVIDER_HEADERS"],
  },
  counting: { isRunningTotal: true, inputIncludesCache: true, outputIncludesThoughts: true },
  prepare,
  troubleIn,
  registration,
};
