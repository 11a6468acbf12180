import type { Draft } from "../draft.ts";
import { toTheSecond } from "../mail/envelope.ts";
import { notify } from "../mail/rules.ts";
import { Refusal } from "../refusal.ts";
import { withdrawPermissions } from "../requests/permissions.ts";
import { LEAD, USER } from "../roster/state.ts";
import type { TeamState } from "../state.ts";
import { excerpt } from "../text.ts";
import { fallbackOf, handOverFor } from "./fallback.ts";
import { launchedMember, ofRun } from "./orders.ts";
import type { Launched, Run, Trouble } from "./state.ts";
import { retryTime } from "./status.ts";
import { limitOnAccount, resetOf, type UsageLimit } from "./usage-limits.ts";

// What the supervisor records about a member's process.

export const MAX_RESTARTS = 3;

/** An error in a CLI's own words, made to fit into a sentence of ours. */
export function asSentence(text: string): string {
  return excerpt(text, 400).replace(/(?<![.!?…])$/, ".");
}

/** Who hears of a member's troubles: the lead, and the person if they spawned it. */
export function overseersOf({ run }: Launched): string[] {
  return [LEAD, run.spawnedBy];
}

/** If two supervisors both believe that they have the lock, only the first may launch. */
export function beginLaunch(draft: Draft, member: Launched, tree: NonNullable<Run["tree"]>, tokenHash: string): void {
  if (draft.state.members.get(member.name)?.run?.tree) {
    throw new Refusal("SPAWN_FAILED", `${member.name} has a process already.`, "Another supervisor has started it.");
  }
  draft.emit({ type: "run.launching", ...ofRun(member), tree });
  draft.emit({ type: "member.granted", member: member.name, token_hash: tokenHash });
}

export function finishLaunch(
  draft: Draft,
  member: Launched,
  process: { pid?: number; cwd: string; login?: string },
): void {
  const { prompt, spawnedBy } = member.run;
  draft.emit({ type: "run.started", ...ofRun(member), ...process });
  if (prompt) draft.emit({ type: "message.sent", to: [member.name], content: prompt }, spawnedBy);
}

/** Whether the supervisor will hand this member over once its failed turn has ended. */
function willBeHandedOver(state: TeamState, name: string): boolean {
  const member = launchedMember(state, name);
  return handOverFor(state, { ...member, run: { ...member.run, isHeldBack: true } }) !== undefined;
}

/** Tells of a limit once for its account, and again if its reset time becomes known. */
function announceLimit(draft: Draft, member: Launched, detail: string, known: UsageLimit | undefined): void {
  const { state, words } = draft;
  const { name, run } = member;
  const reset = resetOf(limitOnAccount(state, run));
  if (reset ? resetOf(known) : known || run.trouble?.kind === "rate_limit") return;
  // A limit of unknown length either ends soon, or counts as long.
  const quiet = reset ? willBeHandedOver(state, name) : fallbackOf(state, run) !== undefined;
  const content = reset ? words.usageLimit(run.cli, toTheSecond(reset), quiet) : words.rateLimited(name, detail);
  notify(draft, [...overseersOf(member), ...(reset ? [USER] : [])], { kind: "member-trouble", content, quiet });
}

/** Records trouble, and tells of it once however often it comes back. If a hand-over will mend it, nobody is woken. */
export function noteTrouble(draft: Draft, member: Launched, trouble: Trouble): void {
  const { state, words } = draft;
  const { name, run } = member;
  const detail = asSentence(trouble.detail);
  const knownLimit = limitOnAccount(state, run);
  draft.emit({ type: "run.troubled", ...ofRun(member), trouble: { ...trouble, detail } });
  if (trouble.kind === "rate_limit") announceLimit(draft, member, detail, knownLimit);
  if (trouble.kind === "rate_limit" || trouble.kind === run.trouble?.kind) return;
  const quiet = willBeHandedOver(state, name);
  // The notice of the hand-over itself says all that there is to say of a full context.
  if (quiet && trouble.kind === "context_full") return;
  const content = trouble.kind === "login" ? words.loginRequired(name, detail) : words.turnFailed(name, detail);
  notify(draft, overseersOf(member), { kind: "member-trouble", content, quiet });
}

/** The model has answered. That ends the member's trouble, and a limit of unknown length on its account. */
export function noteAnswer(draft: Draft, member: Launched): void {
  const { run } = member;
  if (run.trouble || limitOnAccount(draft.state, run)?.backOff) draft.emit({ type: "run.troubled", ...ofRun(member) });
}

/** Lets a member try again, if its `retryTime` has come. A limit's reset frees everyone on that account. */
export function retry(draft: Draft, member: Launched): void {
  const { state, now } = draft;
  if (state.runtime.limits?.some(({ until }) => Date.parse(until) <= now)) draft.emit({ type: "limit.reset" });
  else if ((retryTime(state, member) ?? Infinity) <= now) draft.emit({ type: "run.retried", ...ofRun(member) });
}

/** Ends the run. Whoever waits for a spawn is told by that call, and needs no notice. */
export function failRun(draft: Draft, member: Launched, cause: string): void {
  const error = asSentence(cause);
  draft.emit({ type: "run.failed", ...ofRun(member), error });
  draft.emit({ type: "member.revoked", member: member.name });
  if (!member.run.hasStarted) return;
  notify(draft, overseersOf(member), { kind: "member-failed", content: draft.words.memberFailed(member.name, error) });
}

/** The process is gone: because it was told to go or, with `crash`, by itself. */
export function noteExit(draft: Draft, member: Launched, crash?: string): void {
  withdrawPermissions(draft, member.name);
  if (crash && (!member.run.hasStarted || member.run.crashes >= MAX_RESTARTS)) {
    failRun(draft, member, crash);
    return;
  }
  draft.emit({ type: "run.stopped", ...ofRun(member), error: crash && asSentence(crash) });
}

/** Restarts do not help with these, and the conversation is worth keeping until they pass. */
const TEMPORARY: Record<string, Trouble["kind"]> = { TEAM_CLI_NOT_LOGGED_IN: "login", TEAM_SSH_FAILED: "error" };

/** The CLI did not come up. On a resume, a lost login or host is a state, and other causes count as a crash. */
export function failLaunch(draft: Draft, member: Launched, { code, message }: Refusal): void {
  const cause = message.slice(`${code}: `.length);
  const kind = member.run.hasStarted ? TEMPORARY[code] : undefined;
  if (kind) noteTrouble(draft, member, { kind, detail: cause });
  noteExit(draft, member, kind ? undefined : cause);
}
