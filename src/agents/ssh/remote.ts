import { Refusal } from "../../team/refusal.ts";
import type { CliKind } from "../../team/runs/settings.ts";
import type { Remote } from "../../team/runs/state.ts";
import { cannotFork } from "../fork.ts";

/** Where a teammate of this kind would run, if on another host. Refuses what needs this host's files. */
export function remoteOf(
  cli: string,
  { ssh: host, cwd }: CliKind,
  { context }: { context?: string },
): Remote | undefined {
  if (!host) return undefined;
  if (!cwd) {
    // Its home folder, with its keys and start-up files, would otherwise be the teammate's to edit.
    throw new Refusal("INVALID_CONFIG", `clis.${cli} has ssh but no cwd.`, `Name the folder on ${host} to work in.`);
  }
  if (context === "fork") throw cannotFork(`${cli} runs on ${host}, which does not have your conversation.`);
  return { host, cwd };
}
