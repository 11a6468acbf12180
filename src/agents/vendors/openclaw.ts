import { Refusal } from "../../team/refusal.ts";
import type { Launch, Prepared, Vendor } from "./vendor.ts";

/** It obeys a word such as /exec or /model anywhere in a message, and strips it. */
const DIRECTIVE = /(?<=^|\s)(?=\/[\w.-]+(?:[\s:]|$))/g;
const WORD_JOINER = "\u2060";

function prepare({ endpoint }: Launch): Prepared {
  if (!endpoint) return {};
  const cause = "OpenClaw's gateway chooses the endpoint and the key, and would ignore those that it is given.";
  throw new Refusal("INVALID_CONFIG", cause, "Set them in openclaw.json.");
}

export const vendor: Vendor = {
  title: "OpenClaw",
  // The command only relays to a gateway, whose MCP servers all its sessions share.
  preset: { driver: "acp", command: "openclaw", args: ["acp"], tools: false },
  // Nothing makes it ask before an edit.
  actsUnasked: true,
  omitsUsage: true,
  prepare,
  // By default it runs every command unasked. This directive holds for one message.
  writePrompt: (text) => `/exec security=allowlist ask=always\n${text.replace(DIRECTIVE, WORD_JOINER)}`,
};
