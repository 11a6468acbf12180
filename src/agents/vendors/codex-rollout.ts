import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { NO_USAGE, type Usage } from "../../team/runs/state.ts";
import { usageOfTokens } from "../drivers/codex-output.ts";
import { usageBeyond } from "../drivers/driver.ts";
import { fields, string } from "../drivers/fields.ts";
import { recordsIn } from "./files.ts";

/** The path of Codex's own record of a thread, which it calls a rollout. `home` is its config folder. */
export async function findRollout(thread: string, home: string): Promise<string | undefined> {
  const folder = join(home, "sessions");
  const names = existsSync(folder) ? await readdir(folder, { recursive: true }) : [];
  const name = names.find((each) => each.endsWith(`${thread}.jsonl`));
  return name && join(folder, name);
}

/** Codex stores the thread's running total after each request. */
export async function usageSince(thread: string, since: string, home: string): Promise<Usage> {
  const path = await findRollout(thread, home);
  if (!path) throw new Error(`${home} has no thread ${thread}`);
  let [before, after] = [NO_USAGE, NO_USAGE];
  for await (const { timestamp, payload } of recordsIn(path)) {
    const { type, info } = fields(payload);
    if (type !== "token_count" || !info) continue;
    const { input_tokens, cached_input_tokens, output_tokens } = fields(fields(info).total_token_usage);
    after = usageOfTokens(input_tokens, cached_input_tokens, output_tokens);
    if (string(timestamp) <= since) before = after;
  }
  return usageBeyond(after, before);
}
