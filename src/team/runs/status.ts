import { toTheSecond } from "../mail/envelope.ts";
import { hasWakingMail } from "../mail/state.ts";
import { isAsking } from "../requests/state.ts";
import type { Member } from "../roster/state.ts";
import type { Settings } from "../settings.ts";
import type { TeamState } from "../state.ts";
import { fallbackOf, type HandOver, handOverFor, limitsOnFallbacks } from "./fallback.ts";
import { addUsage, type Launched, NO_USAGE, type Run, type Usage } from "./state.ts";
import { resetOf, type UsageLimit, usageLimitOf } from "./usage-limits.ts";

/** A 429 may be for one model only, so a member that has not been refused is the first to probe. */
const HEAD_START_MS = 1_000;

export type RunStatus =
  Run["phase"] | "waiting_for_approval" | "rate_limited" | "login_required" | "paused" | "attached";

export function supervisorLock({ host }: { host: string }): string {
  return `supervisor.${host}`;
}

/** Taken by a launched member's own server, which shows that its CLI has started the tools. */
export function toolsLock(member: string): string {
  return `tools.${member}`;
}

export function tokensOf(usage: Usage): number {
  return usage.input_tokens + usage.output_tokens;
}

export function hasBudget(settings: Settings): boolean {
  return (["member", "team"] as const).some(
    (who) => settings[`${who}_budget_usd`] + settings[`${who}_budget_tokens`] > 0,
  );
}

/** The setting whose budget this much use has reached. */
export function budgetReached(settings: Settings, who: "member" | "team", usage: Usage): string | undefined {
  const used = [
    [`${who}_budget_usd`, usage.cost_usd],
    [`${who}_budget_tokens`, tokensOf(usage)],
  ] as const;
  return used.find(([budget, amount]) => settings[budget] > 0 && amount >= settings[budget])?.[0];
}

/** The setting whose limit this member has reached, counting what it and the team have spent in turns under way. */
export function limitReached(state: TeamState, run: Run, spent = NO_USAGE, spentByTeam = spent): string | undefined {
  const { settings, runtime } = state;
  return (
    budgetReached(settings, "member", addUsage(run.usage, spent)) ??
    budgetReached(settings, "team", addUsage(runtime.usage, spentByTeam)) ??
    (run.fruitlessTurns >= settings.max_turns_without_progress ? "max_turns_without_progress" : undefined)
  );
}

/** Whether this member takes no turn, however well its CLI works. */
function isSetAside(state: TeamState, run: Run): boolean {
  const isOut = run.phase === "failed" || run.order !== undefined || run.attachment !== undefined;
  return isOut || run.isDormant === true || state.runtime.isStopped || limitReached(state, run) !== undefined;
}

/** The usage limit that this member has to wait out, having no other kind to go on under. */
function limitToWaitOut(state: TeamState, run: Run): UsageLimit | undefined {
  const limit = usageLimitOf(state, run);
  return limit?.isLong && fallbackOf(state, run) ? undefined : limit;
}

/** Whether something other than a lack of mail keeps this member from taking a turn. */
export function isBarred(state: TeamState, run: Run): boolean {
  return isSetAside(state, run) || run.isHeldBack || limitToWaitOut(state, run) !== undefined;
}

/** Whether this member has something to start a turn for, and may. */
export function isWanted(state: TeamState, member: Launched): boolean {
  return (!member.run.hasStarted || hasWakingMail(member)) && !isBarred(state, member.run);
}

/** When this member could probe a limit of unknown length. One with no mail has nothing to probe with. */
function probeTime(member: Launched, limit: UsageLimit | undefined): number | undefined {
  const probeAt = hasWakingMail(member) ? limit?.backOff?.probeAt : undefined;
  return probeAt && probeAt + (member.run.trouble?.kind === "rate_limit" ? HEAD_START_MS : 0);
}

/** When this member can next be tried, if it is only time that holds it back. */
export function retryTime(state: TeamState, member: Launched): number | undefined {
  const { run } = member;
  const limit = limitToWaitOut(state, run);
  if (!(limit || run.isHeldBack) || isSetAside(state, run)) return undefined;
  if (!limit && run.trouble?.kind !== "login") {
    // The account that refused it is no longer its own, as after a change to its kind's variables.
    return run.trouble?.kind === "rate_limit" ? Date.parse(run.since) : undefined;
  }
  const ends = [limit ?? [], limitsOnFallbacks(state, run)].flat().map(({ until }) => Date.parse(until));
  return ends.length > 0 ? Math.min(...ends, probeTime(member, limit) ?? Infinity) : undefined;
}

export function dueHandOver(state: TeamState, member: Launched): HandOver | undefined {
  const handOver = handOverFor(state, member);
  return handOver && !isSetAside(state, member.run) ? handOver : undefined;
}

/** Whether this member is barred for now, but will go on with nobody's help. */
export function goesOnByItself(state: TeamState, member: Launched): boolean {
  return retryTime(state, member) !== undefined || dueHandOver(state, member) !== undefined;
}

export function needsSupervisor(state: TeamState, member: Launched): boolean {
  const { tree, order, attachment } = member.run;
  return (tree ?? order ?? attachment) !== undefined || goesOnByItself(state, member) || isWanted(state, member);
}

/** A member that must plan first may write only while it holds a task whose plan has been approved. */
export function isReadOnly(state: TeamState, member: Member): boolean {
  if (member.run?.role?.isReadOnly) return true;
  return member.planFirst && state.board.activeOf(member.name).every(({ status }) => status === "planning");
}

export function runStatus(state: TeamState, member: Member, run: Run, isSupervised: boolean): RunStatus {
  if (run.phase === "failed") return "failed";
  if (run.attachment && isSupervised) return "attached";
  if (run.trouble?.kind === "login") return "login_required";
  const isLimited = run.trouble?.kind === "rate_limit" || (!run.turn && limitToWaitOut(state, run));
  if (isLimited && isSupervised) return "rate_limited";
  if (!run.turn && (run.isHeldBack || limitReached(state, run))) return "paused";
  if (!isSupervised) return "stopped";
  return isAsking(state, member.name) ? "waiting_for_approval" : run.phase;
}

/** What the roster shows of a launched member. */
export interface RunView extends Usage {
  cli: string;
  cwd: string;
  pid?: number;
  model?: string;
  activity?: string;
  error?: string;
}

const DORMANT = "left by an earlier lead; mail or an assigned task wakes it";

export function runView(run: Run, status: string): RunView {
  const { cli, cwd, pid, turn, model, activity, error, trouble, usage } = run;
  const live = status === "stopped" || status === "shut_down" ? {} : { pid: turn?.pid ?? pid, activity };
  const dormant = run.isDormant && status !== "shut_down" && { activity: DORMANT };
  return { cli, cwd, ...live, ...dormant, model, error: error ?? trouble?.detail, ...usage };
}

/** Teammates inherit the supervisor's environment, so no agent with a member's scope may start one. */
export function mayStartSupervisor({ scope, human }: Member): boolean {
  return scope === "operator" || human;
}

/** Why mail will not start this launched member, or undefined if it will. */
export function whyNotWoken(state: TeamState, run: Run, isSupervised: boolean, sender: Member): string | undefined {
  if (run.phase === "failed") return "it has failed; spawn it again";
  const limit = limitReached(state, run);
  if (limit) return `it is paused at ${limit}`;
  if (run.attachment) return "the person has its conversation open";
  const usageLimit = limitToWaitOut(state, run);
  const reset = resetOf(usageLimit);
  if (reset) return `its usage limit resets at ${toTheSecond(reset)}`;
  // Mail from the lead or the person brings the next probe forward.
  if (usageLimit && (sender.run || !usageLimit.backOff?.probeAt))
    return "its account is rate-limited, and it goes on once that ends";
  if (run.trouble?.kind === "login") return "its CLI was not logged in when it last tried";
  if (run.isHeldBack) return "it is paused after a failed turn";
  const isStarted = (isSupervised || mayStartSupervisor(sender)) && !state.runtime.isStopped;
  return isStarted ? undefined : "it is stopped until an operator resumes the team";
}
