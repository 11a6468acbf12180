import { hasWakingMail } from "../mail/state.ts";
import { startsAfresh } from "../schedule/state.ts";
import type { TeamState } from "../state.ts";
import { unique } from "../text.ts";
import { chooseModel } from "./models.ts";
import type { KindChoice, Launched, Run } from "./state.ts";
import { limitOnAccount, type UsageLimit, usageLimitOf } from "./usage-limits.ts";

// When a member cannot go on in its conversation, this decides whether it goes on in another, and under which CLI.

/** New conversations in a row with no good turn between them. After that, the work itself does not fit. */
const MAX_RENEWALS = 3;

export interface HandOver {
  /** Without one, the member is between tasks, and there is nothing to hand over. */
  reason?: "limit" | "login" | "context";
  /** The kind to go on under, if not the same. */
  to?: KindChoice;
}

/** The kind that it was spawned as, then that kind's fallbacks. Only the person's settings name these. */
function otherKinds(state: TeamState, run: Run): KindChoice[] {
  const { clis, workers } = state.settings;
  const { spawnedAs: first = run } = run;
  const named = clis[first.cli]?.fallback ?? (workers.kinds.includes(first.cli) ? workers.kinds : []);
  return unique([first.cli, ...named])
    .filter((cli) => cli !== run.cli && !run.failedKinds?.includes(cli) && clis[cli]?.ssh === run.ssh?.host)
    .map((cli) => {
      const { model, effort, endpoint } = cli === first.cli ? first : chooseModel(state, cli, {});
      return { cli, model, effort, endpoint };
    });
}

function limitOnKind(state: TeamState, { host, ssh }: Run, kind: KindChoice): UsageLimit | undefined {
  return limitOnAccount(state, { host, ssh, ...kind });
}

/** The first kind that this member could go on under now. */
export function fallbackOf(state: TeamState, run: Run): KindChoice | undefined {
  return otherKinds(state, run).find((kind) => !limitOnKind(state, run, kind));
}

/** The limits on the kinds that this member could otherwise go on under. */
export function limitsOnFallbacks(state: TeamState, run: Run): UsageLimit[] {
  return otherKinds(state, run).flatMap((kind) => limitOnKind(state, run, kind) ?? []);
}

/** Why this member's CLI will be of no use for a long time, if it will. */
function longOutage(state: TeamState, run: Run): "limit" | "login" | undefined {
  // In a turn, trouble means that the CLI is retrying in vain. Without any, the turn may still end well.
  if (run.turn && !run.trouble) return undefined;
  if (usageLimitOf(state, run)?.isLong) return "limit";
  return (run.isHeldBack || run.turn) && run.trouble?.kind === "login" ? "login" : undefined;
}

/** The hand-over that would get this member going again. A member with nothing to do keeps its conversation. */
export function handOverFor(state: TeamState, member: Launched): HandOver | undefined {
  const { run } = member;
  if (run.isHeldBack && run.trouble?.kind === "context_full") {
    return (run.renewals ?? 0) < MAX_RENEWALS ? { reason: "context" } : undefined;
  }
  const reason = (run.isHeldBack || run.turn !== undefined || hasWakingMail(member)) && longOutage(state, run);
  const to = reason && fallbackOf(state, run);
  if (reason && to) return { reason, to };
  return !run.isHeldBack && startsAfresh(state, member) ? {} : undefined;
}
