import type { TeamEvent } from "../events.ts";
import { USER } from "../roster/state.ts";
import type { TeamState } from "../state.ts";
import type { Launch, Run } from "./state.ts";

// A usage limit belongs to an account, so it holds back every member on that account, and they all go on at its reset.

/** Waiting this long costs less than a new conversation with another CLI. */
export const SHORT_LIMIT_MS = 5 * 60_000;

export interface UsageLimit {
  readonly account: string;
  readonly until: string;
  /** Whether it was longer than `SHORT_LIMIT_MS` when it was met. */
  readonly isLong: boolean;
  /** The event that reported it. */
  readonly seq: number;
}

type AccountUser = Pick<Launch, "cli" | "host" | "ssh" | "endpoint">;

/** Kinds share an account when they run the same program on the same machine, with the same variables and endpoint. */
function accountOf({ settings }: TeamState, { cli, host, ssh, endpoint }: AccountUser): string {
  const { extends: preset = cli, command, env, env_from } = settings.clis[cli] ?? {};
  return JSON.stringify([ssh?.host ?? host, preset, command, env, env_from, endpoint?.base_url, endpoint?.api_key_env]);
}

export function limitOnAccount(state: TeamState, user: AccountUser): UsageLimit | undefined {
  const { limits } = state.runtime;
  return limits?.length ? limits.find(({ account }) => account === accountOf(state, user)) : undefined;
}

/** The limit that holds this member back. Starting a CLI makes no request, and a retry was asked for on purpose. */
export function usageLimitOf(state: TeamState, run: Run): UsageLimit | undefined {
  const limit = run.hasStarted ? limitOnAccount(state, run) : undefined;
  return limit && limit.seq > (run.lastRetry ?? 0) ? limit : undefined;
}

/** The limits after this event. Any event ends those whose time has come, and the person's stop ends them all. */
export function limitsAfter(state: TeamState, event: TeamEvent): readonly UsageLimit[] {
  const now = Date.parse(event.time);
  // After a stop, the CLIs read their logins afresh, and those may be for other accounts.
  const isPersonsStop = event.type === "team.stopped" && event.actor === USER;
  const left = (state.runtime.limits ?? []).filter(({ until }) => !isPersonsStop && Date.parse(until) > now);
  if (event.type !== "run.troubled" || event.trouble?.kind !== "rate_limit") return left;
  const [run, until] = [state.members.get(event.member)?.run, event.trouble.resets_at];
  if (run?.id !== event.run || !until || Date.parse(until) <= now) return left;
  const account = accountOf(state, run);
  const limit = { account, until, isLong: Date.parse(until) - now > SHORT_LIMIT_MS, seq: event.seq };
  return [...left.filter((other) => other.account !== account), limit];
}
