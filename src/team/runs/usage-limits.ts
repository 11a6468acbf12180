import type { EventOf, TeamEvent } from "../events.ts";
import { USER } from "../roster/state.ts";
import type { TeamState } from "../state.ts";
import type { Launch, Run } from "./state.ts";

// A usage limit belongs to an account, so it holds back every member on that account, and they all go on at its reset.
// If the CLI does not say when that is, one member tries now and then for all of them. Such a try is a probe.

/** Waiting this long costs less than a new conversation with another CLI. */
const SHORT_LIMIT_MS = 5 * 60_000;
const PROBE_PAUSE_MS = { least: 60_000, most: 15 * 60_000 };
/** A limit of unknown length is forgotten this long after a probe was due, if no request has been refused since. */
const PROBE_PATIENCE_MS = 10 * 60_000;

export interface UsageLimit {
  readonly account: string;
  /** Its reset or, with `backOff`, the time at which it is forgotten. */
  readonly until: string;
  /** Whether it lasts longer than `SHORT_LIMIT_MS`. */
  readonly isLong: boolean;
  /** The event that last reported it. */
  readonly seq: number;
  /** Set if the CLI gave no reset time. While a probe is under way, there is no `probeAt`. */
  readonly backOff?: { readonly since: number; readonly probeAt?: number };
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

/** The limit that holds this member back. It stops neither a first launch, which makes no request, nor a later retry. */
export function usageLimitOf(state: TeamState, run: Run): UsageLimit | undefined {
  const limit = run.hasStarted ? limitOnAccount(state, run) : undefined;
  return limit && limit.seq > (run.lastRetry ?? 0) ? limit : undefined;
}

/** When the limit resets, if the CLI has said. */
export function resetOf(limit: UsageLimit | undefined): string | undefined {
  return limit?.backOff ? undefined : limit?.until;
}

function probedAt(limit: Omit<UsageLimit, "until">, since: number, probeAt: number): UsageLimit {
  return { ...limit, until: new Date(probeAt + PROBE_PATIENCE_MS).toISOString(), backOff: { since, probeAt } };
}

/** The limit on an account after the API has refused one of its requests with a 429. */
function afterRefusal(account: string, known: UsageLimit | undefined, event: EventOf<"run.troubled">): UsageLimit {
  const [{ seq }, now, until] = [event, Date.parse(event.time), event.trouble?.resets_at];
  if (until && Date.parse(until) > now)
    return { account, until, isLong: Date.parse(until) - now > SHORT_LIMIT_MS, seq };
  if (known && !known.backOff) return { ...known, seq };
  // Each pause is as long as the limit has lasted so far, so they double.
  const since = known?.backOff?.since ?? now;
  const probeAt = now + Math.min(Math.max(now - since, PROBE_PAUSE_MS.least), PROBE_PAUSE_MS.most);
  return probedAt({ account, isLong: probeAt - since > SHORT_LIMIT_MS, seq }, since, probeAt);
}

/** A limit of unknown length after an event about a member on its account. An answer from the model ends it. */
function afterProbing(limit: UsageLimit, event: TeamEvent): UsageLimit[] {
  const { backOff } = limit;
  if (!backOff) return [limit];
  if (event.type === "turn.ended" ? event.outcome === "completed" : event.type === "run.troubled" && !event.trouble) {
    return [];
  }
  const now = Date.parse(event.time);
  if (backOff.probeAt === undefined) return [limit];
  if (event.type === "message.sent") return [probedAt(limit, backOff.since, now)];
  const isProbe = event.type === "run.retried" && backOff.probeAt <= now;
  return [isProbe ? { ...probedAt(limit, backOff.since, now), backOff: { since: backOff.since } } : limit];
}

/**
 * The limits after this event. Any event ends those whose time has come, and the person's stop ends them all.
 * `runs` are the members that the event is about, or that it brings an operator's mail to.
 */
export function limitsAfter(state: TeamState, event: TeamEvent, runs: readonly Run[]): readonly UsageLimit[] {
  // After a stop, the CLIs read their logins afresh, and those may be for other accounts.
  if (event.type === "team.stopped" && event.actor === USER) return [];
  const left = (state.runtime.limits ?? []).filter(({ until }) => Date.parse(until) > Date.parse(event.time));
  const accounts = runs.map((run) => accountOf(state, run));
  const [account] = accounts;
  if (!account || event.type !== "run.troubled" || event.trouble?.kind !== "rate_limit") {
    return left.flatMap((limit) => (accounts.includes(limit.account) ? afterProbing(limit, event) : limit));
  }
  const known = left.find((limit) => limit.account === account);
  return [...left.filter((limit) => limit !== known), afterRefusal(account, known, event)];
}
