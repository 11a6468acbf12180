import { Refusal } from "../team/refusal.ts";
import { vendorOfClient } from "./vendors/index.ts";

/** The MCP client that made a call, as it describes itself. */
export interface Caller {
  name: string;
  meta: Record<string, unknown>;
}

export function cannotFork(cause: string): Refusal {
  return new Refusal("FORK_UNAVAILABLE", cause, "Leave context out, and put what it must know in the prompt.");
}

/** The caller's own conversation, provided that `driver` can start from a copy of it. */
export async function conversationToFork(caller: Caller | undefined, driver: string): Promise<string> {
  const vendor = caller && (await vendorOfClient(caller.name)?.load())?.vendor;
  if (!caller || !vendor?.conversation) {
    throw cannotFork("Only a Claude Code or Codex conversation on this machine can be forked.");
  }
  const origin = vendor.preset.driver;
  if (origin !== driver) throw cannotFork(`Your conversation is ${origin}'s, and only ${origin} can take it over.`);
  const id = vendor.conversation(caller.meta);
  if (typeof id === "string" && /^\w[\w-]{0,99}$/.test(id)) return id;
  throw cannotFork("Your client has not said which conversation this is.");
}
