import { checkAgent } from "../agents/agent.ts";
import { requireBudgetHolds, resolveKind } from "../agents/kinds.ts";
import { messageOf } from "../team/refusal.ts";
import type { KindChoice, Launched } from "../team/runs/state.ts";
import type { Settings } from "../team/settings.ts";

/** Why this member cannot go on under that kind. It is asked first, since the switch gives up the old conversation. */
export async function obstacleTo(
  { cli, endpoint }: KindChoice,
  { run, planFirst }: Launched,
  settings: Settings,
): Promise<string | undefined> {
  try {
    const kind = await resolveKind(settings, cli);
    if (!kind.tools !== (run.bridged === true)) return "Only one of the two kinds has the team's tools";
    if (planFirst && kind.vendor?.actsUnasked) return "It cannot be kept read-only until a plan is approved";
    if (run.role?.isReadOnly && kind.vendor?.actsUnasked) return "It cannot be kept read-only";
    await requireBudgetHolds(settings, cli);
    if (!run.ssh) await checkAgent({ settings, cli, endpoint, cwd: run.project });
    return undefined;
  } catch (error) {
    return messageOf(error).replace(/^TEAM_\w+: /, "");
  }
}
