import { Refusal } from "../../team/refusal.ts";
import type { CliKind } from "../../team/runs/settings.ts";
import type { Remote } from "../../team/runs/state.ts";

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
  if (context === "fork") {
    const nextStep = "Leave context out, and put what it must know in the prompt.";
    throw new Refusal("FORK_UNAVAILABLE", `${cli} runs on ${host}, which does not have your conversation.`, nextStep);
  }
  return { host, cwd };
}
