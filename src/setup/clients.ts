import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { copyOf, TEAM_VARIABLES } from "../journal/variables.ts";
import { LIMITS } from "../team/limits.ts";
import { TOOLS } from "../tools/index.ts";
import type { ClientName } from "./client-names.ts";
import { forwardedBy } from "./forwarded.ts";
import type { KeyPath } from "./settings/syntax.ts";

const SERVER_NAME = "crewline";

/** Whose settings: those of the project in `project`, or else the user's. */
export interface Place {
  readonly env: NodeJS.ProcessEnv;
  readonly project?: string;
}

/** Where one coding CLI keeps what Crewline needs, and what goes there. */
export interface Layout {
  readonly title: string;
  /** The folder that holds all of the below, and that is never removed. */
  readonly root: string;
  /** `options` is the entry apart from its command. */
  readonly server: { readonly file: string; readonly key: KeyPath; options(): Record<string, unknown> };
  /** Items added to lists that the user shares. */
  readonly lists: readonly { readonly file: string; readonly key: KeyPath; readonly items: readonly string[] }[];
  readonly skills: string;
  /** Names the variables that reach a server, for a CLI that does not pass on its whole environment. */
  readonly inherits?: readonly string[];
}

/** A client must outlast the longest wait, or it drops a call that may be carrying mail. */
const CALL_TIMEOUT_S = LIMITS.waitSeconds + 60;

function homeOf(env: NodeJS.ProcessEnv): string {
  return (process.platform === "win32" ? env.USERPROFILE : env.HOME) || homedir();
}

function claude({ env, project }: Place, approved: readonly string[]): Layout {
  const root = project ?? resolve(env.CLAUDE_CONFIG_DIR || homeOf(env));
  const folder = !project && env.CLAUDE_CONFIG_DIR ? root : join(root, ".claude");
  const settings = join(folder, project ? "settings.local.json" : "settings.json");
  return {
    title: "Claude Code",
    root,
    server: {
      file: join(root, project ? ".mcp.json" : ".claude.json"),
      key: ["mcpServers", SERVER_NAME],
      options: () => ({ type: "stdio", alwaysLoad: true }),
    },
    lists: [
      { file: settings, key: ["permissions", "allow"], items: approved.map((tool) => `mcp__${SERVER_NAME}__${tool}`) },
      ...(project ? [{ file: settings, key: ["enabledMcpjsonServers"], items: [SERVER_NAME] }] : []),
    ],
    skills: join(folder, "skills"),
  };
}

function codex({ env, project }: Place, approved: readonly string[]): Layout {
  const root = project ?? resolve(env.CODEX_HOME || homeOf(env));
  const home = resolve(env.CODEX_HOME || join(homeOf(env), ".codex"));
  const folder = project ? join(project, ".codex") : home;
  return {
    title: "Codex",
    root,
    server: {
      file: join(folder, "config.toml"),
      key: ["mcp_servers", SERVER_NAME],
      options: () => ({
        env_vars: forwardedBy(join(home, "config.toml")),
        omit_tools_from: ["deferred", "code_mode"],
        tool_timeout_sec: CALL_TIMEOUT_S,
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

function gemini({ env, project }: Place, approved: readonly string[]): Layout {
  const root = project ?? resolve(env.GEMINI_CLI_HOME || homeOf(env));
  const file = join(root, ".gemini", "settings.json");
  const copies = Object.fromEntries(TEAM_VARIABLES.map((variable) => [copyOf(variable), `$${variable}`]));
  return {
    title: "Gemini CLI",
    root,
    server: {
      file,
      key: ["mcpServers", SERVER_NAME],
      options: () => ({ timeout: CALL_TIMEOUT_S * 1_000, env: copies }),
    },
    // The entry's own `trust` would approve every tool.
    lists: [{ file, key: ["tools", "allowed"], items: approved.map((tool) => `mcp_${SERVER_NAME}_${tool}`) }],
    skills: join(root, ".gemini", "skills"),
  };
}

/** Only tools that stay inside the journal are approved ahead. Launching, merging and granting always ask. */
export function layoutOf(client: ClientName, place: Place): Layout {
  const approved = TOOLS.filter(({ effect }) => effect !== "acts").map(({ name }) => name);
  return { claude, codex, gemini }[client](place, approved);
}
