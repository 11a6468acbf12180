import { join, resolve } from "node:path";
import { parse } from "jsonc-parser";
import { Refusal } from "../../team/refusal.ts";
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

/** It obeys a word such as /exec or /model anywhere in a message, and strips it. */
const DIRECTIVE = /(?<=^|\s)(?=\/[\w.-]+(?:[\s:]|$))/g;
const WORD_JOINER = "\u2060";

const stateFolder = (env: NodeJS.ProcessEnv): string =>
  resolve(env.OPENCLAW_STATE_DIR || join(env.OPENCLAW_HOME || homeOf(env), ".openclaw"));
const configFile = (env: NodeJS.ProcessEnv): string =>
  resolve(env.OPENCLAW_CONFIG_PATH || join(stateFolder(env), "openclaw.json"));

function prepare({ env, endpoint }: Launch): Prepared {
  if (fields(fields(fields(parse(readText(configFile(env)))).mcp).servers)[SERVER_NAME]) {
    const cause = "All of OpenClaw's sessions share its servers, so this one would get the tools of a lead.";
    throw new Refusal("INVALID_CONFIG", cause, "Use another CLI, or run `crewline uninstall openclaw --project`.");
  }
  if (!endpoint) return {};
  const cause = "OpenClaw's gateway chooses the endpoint and the key, and would ignore those that it is given.";
  throw new Refusal("INVALID_CONFIG", cause, "Set them in openclaw.json.");
}

/** Its gateway works in no project's folder, so the entry must name one. */
function registration({ env, project, asked, timeoutSeconds }: RegistrationContext): Registration | undefined {
  if (!project) return undefined;
  return {
    root: resolve(env.OPENCLAW_STATE_DIR || env.OPENCLAW_HOME || homeOf(env)),
    server: {
      file: configFile(env),
      key: ["mcp", "servers", SERVER_NAME],
      // It cannot ask before it calls a tool, and takes orders from chat channels.
      options: () => ({ cwd: project, requestTimeoutMs: timeoutSeconds * 1_000, toolFilter: { exclude: asked } }),
    },
    lists: [],
    skills: join(stateFolder(env), "skills"),
  };
}

export const vendor: Vendor = {
  title: "OpenClaw",
  // The command only relays to a gateway, whose MCP servers all its sessions share.
  preset: { driver: "acp", command: "openclaw", args: ["acp"], tools: false },
  // Nothing makes it ask before an edit.
  actsUnasked: true,
  omitsUsage: true,
  prepare,
  registration,
  // By default it runs every command unasked. This directive holds for one message.
  writePrompt: (text) => `/exec security=allowlist ask=always\n${text.replace(DIRECTIVE, WORD_JOINER)}`,
};
