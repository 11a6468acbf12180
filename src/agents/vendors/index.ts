import type { Vendor } from "./vendor.ts";

/** The few facts about a coding CLI that every server and command needs. The rest is loaded on demand. */
export interface VendorEntry {
  /** The name of its preset, as `--cli` and `install` take it. */
  name: string;
  /** What it calls itself to an MCP server. */
  client?: string;
  /** A variable that it sets in the shells that it starts. */
  shell?: string;
  /** The variables in those shells that name its session as its MCP server knows it: by an id or by its pid. */
  sessions?: readonly string[];
  /** Just under the time at which it abandons a tool call or moves it to the background. */
  waitSeconds?: number;
  load(): Promise<{ vendor: Vendor }>;
}

// biome-ignore format: one line for each vendor
export const VENDORS: readonly VendorEntry[] = [
  { name: "claude", client: "claude-code", shell: "CLAUDECODE", sessions: ["CLAUDE_PID"], waitSeconds: 110, load: () => import("./claude.ts") },
  { name: "codex", client: "codex-mcp-client", shell: "CODEX_THREAD_ID", sessions: ["CODEX_SESSION_ID", "CODEX_THREAD_ID"], waitSeconds: 280, load: () => import("./codex.ts") },
  { name: "gemini", client: "gemini-cli-mcp-client", shell: "GEMINI_CLI", load: () => import("./gemini.ts") },
  { name: "opencode", client: "opencode", shell: "OPENCODE", load: () => import("./opencode.ts") },
  { name: "kilo", client: "kilo", shell: "KILO", load: () => import("./kilo.ts") },
  { name: "qwen", client: "qwen-cli-mcp-client-crewline", shell: "QWEN_CODE", load: () => import("./qwen.ts") },
  { name: "copilot", client: "copilot-cli", shell: "COPILOT_CLI", load: () => import("./copilot.ts") },
  { name: "cline", client: "@cline/core", shell: "CLINE_CONNECTOR_CLI_LAUNCH", load: () => import("./cline.ts") },
  { name: "hermes", load: () => import("./hermes.ts") },
  { name: "openclaw", shell: "OPENCLAW_SHELL", load: () => import("./openclaw.ts") },
];

/** How a coding agent's shell is told from the person's, and which seat it belongs to. */
export type AgentShell = Pick<VendorEntry, "name" | "client" | "shell" | "sessions">;

/** Agents that have no preset. Several set AI_AGENT, some of the vendors too, so it comes last. */
const OTHER_AGENTS: readonly AgentShell[] = [
  { name: "cursor", shell: "CURSOR_AGENT" },
  { name: "amp", shell: "AMP_CURRENT_THREAD_ID" },
  { name: "goose", shell: "GOOSE_TERMINAL" },
  { name: "agent", shell: "AI_AGENT" },
];

export const SHELL_VARIABLES = [...VENDORS, ...OTHER_AGENTS].flatMap(({ shell }) => shell ?? []);

export function vendorOfClient(client: string): VendorEntry | undefined {
  return VENDORS.find((entry) => entry.client === client);
}

/** The coding CLIs that a shell with these variables is under. There are several if one CLI started another. */
export function agentsOfShell(env: NodeJS.ProcessEnv): AgentShell[] {
  // Claude Code's editor extensions set its variable in the person's own terminals too, but not its entry point.
  const isEditors = !env.CLAUDE_CODE_ENTRYPOINT && Boolean(env.CLAUDE_CODE_SSE_PORT || env.TERM_PROGRAM);
  const vendors = VENDORS.filter(({ name, shell }) => shell && env[shell] && !(name === "claude" && isEditors));
  return vendors.length > 0 ? vendors : OTHER_AGENTS.filter(({ shell = "" }) => env[shell]).slice(0, 1);
}

export type Vendors = ReadonlyMap<string, Vendor>;

export async function loadVendors(): Promise<Vendors> {
  return new Map(await Promise.all(VENDORS.map(async ({ name, load }) => [name, (await load()).vendor] as const)));
}
