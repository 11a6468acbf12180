import type { Draft } from "../draft.ts";
import { notify } from "../mail/rules.ts";
import { Refusal } from "../refusal.ts";
import { withdrawPermissions } from "../requests/permissions.ts";
import { LEAD } from "../roster/state.ts";
import { excerpt } from "../text.ts";
import { ofRun } from "./orders.ts";
import type { Launched, Run, Trouble } from "./state.ts";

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

/** The CLI could not resume the conversation, and has begun a new one. */
export function noteLostConversation(draft: Draft, member: Launched): void {
  draft.emit({ type: "run.renewed", ...ofRun(member), reason: "lost" });
  const content = draft.words.conversationLost(member.name);
  notify(draft, overseersOf(member), { kind: "member-renewed", content, quiet: true });
}

/** Records trouble or its end. Each kind is announced once, however often it comes back before a good turn. */
export function noteTrouble(draft: Draft, member: Launched, trouble: Trouble | undefined): void {
  const { words } = draft;
  const detail = asSentence(trouble?.detail ?? "");
  draft.emit({ type: "run.troubled", ...ofRun(member), trouble: trouble && { ...trouble, detail } });
  if (!trouble || trouble.kind === member.run.trouble?.kind) return;
  const { loginRequired, rateLimited, turnFailed } = words;
  const tell = { login: loginRequired, rate_limit: rateLimited, context_full: turnFailed, error: turnFailed }[
    trouble.kind
  ];
  notify(draft, overseersOf(member), { kind: "member-trouble", content: tell(member.name, detail) });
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
