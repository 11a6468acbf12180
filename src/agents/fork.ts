import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { Refusal } from "../team/refusal.ts";

/** The MCP client that made a call, as it describes itself. */
export interface Caller {
  name: string;
  meta: Record<string, unknown>;
}

/** The variable goes stale when the person clears the conversation. Claude Code's note of its own process does not. */
function claudeConversation(): unknown {
  const folder = process.env.CLAUDE_CONFIG_DIR ?? join(homedir(), ".claude");
  try {
    return JSON.parse(readFileSync(join(folder, "sessions", `${process.ppid}.json`), "utf8")).sessionId;
  } catch {
    return process.env.CLAUDE_CODE_SESSION_ID;
  }
}

const FORKABLE = new Map([
  ["claude-code", { driver: "claude", conversation: claudeConversation }],
  ["codex-mcp-client", { driver: "codex", conversation: ({ meta }: Caller): unknown => meta.threadId }],
]);

/** The caller's own conversation, provided that `driver` can start from a copy of it. */
export function conversationToFork(caller: Caller | undefined, driver: string): string {
  const origin = FORKABLE.get(caller?.name ?? "");
  const id = caller && origin?.driver === driver ? origin.conversation(caller) : undefined;
  if (typeof id === "string" && /^\w[\w-]{0,99}$/.test(id)) return id;
  const cause = !origin
    ? "Only a Claude Code or Codex conversation on this machine can be forked."
    : origin.driver === driver
      ? "Your client has not said which conversation this is."
      : `Your conversation is ${origin.driver}'s, and only ${origin.driver} can take it over.`;
  throw new Refusal("FORK_UNAVAILABLE", cause, "Leave context out, and put what it must know in the prompt.");
}
