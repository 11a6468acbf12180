import { resolveKind } from "../agents/kinds.ts";
import type { TeamJournal } from "../journal/team-journal.ts";
import { SYSTEM } from "../team/roster/state.ts";
import { detach } from "../team/runs/attach.ts";
import { NO_USAGE, type Run, type Usage } from "../team/runs/state.ts";
import type { Settings } from "../team/settings.ts";

/** What the conversation has used since the supervisor's process for it ended, by the CLI's own files. */
async function usageInTerminal(
  { cli, conversation, since, tree }: Run,
  settings: Settings,
): Promise<Usage | undefined> {
  // The person left before the supervisor had let go, so no terminal was opened.
  if (tree || !conversation) return NO_USAGE;
  const { vendor, env } = await resolveKind(settings, cli);
  return vendor?.usageSince?.(conversation, since, { ...process.env, ...env });
}

/** Gives an attached member back to the supervisor. Call once the processes that `mark` marks have ended. */
export async function takeBack(team: TeamJournal, name: string, mark: string): Promise<void> {
  const { run, settings } = await team.read(({ state }) => ({
    run: state.members.get(name)?.run,
    settings: state.settings,
  }));
  if (run?.attachment?.mark !== mark) return;
  // If the files cannot be read, the report says that its total leaves this out.
  const usage = await usageInTerminal(run, settings).catch(() => undefined);
  await team.write(SYSTEM, (draft) => detach(draft, name, mark, usage));
}
