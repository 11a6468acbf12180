import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { addUsage, NO_USAGE, type Usage } from "../../team/runs/state.ts";
import { usageOfModels, usageOfReply } from "../drivers/claude-output.ts";
import { usageBeyond } from "../drivers/driver.ts";
import { fields, string } from "../drivers/fields.ts";
import { configFolder } from "./claude-project.ts";
import { recordsIn } from "./files.ts";

/**
 * As it exits, Claude Code stores the conversation's total, with its cost and its subagents. If it was killed first,
 * there are only the tokens of its replies.
 */
export async function usageSince(conversation: string, since: string, env: NodeJS.ProcessEnv): Promise<Usage> {
  const projects = join(configFolder(env), "projects");
  const path = (await readdir(projects)).map((name) => join(projects, name, `${conversation}.jsonl`)).find(existsSync);
  if (!path) throw new Error(`${projects} has no conversation ${conversation}`);
  // Each block of a reply is a record of its own, and all repeat its usage.
  const replies = new Map<unknown, Usage>();
  let [before, after] = [NO_USAGE, NO_USAGE];
  for await (const { type, timestamp, message, modelUsage } of recordsIn(path)) {
    if (type === "cost-state") after = usageOfModels(modelUsage);
    if (replies.size === 0) before = after;
    if (type === "assistant" && string(timestamp) > since) {
      replies.set(fields(message).id, usageOfReply(fields(fields(message).usage)));
    }
  }
  const total = usageBeyond(after, before);
  return addUsage(total, usageBeyond([...replies.values()].reduce(addUsage, NO_USAGE), total));
}
