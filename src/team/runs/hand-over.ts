import type { Draft } from "../draft.ts";
import { notify } from "../mail/rules.ts";
import { hasWakingMail } from "../mail/state.ts";
import { type HandOver, handOverFor } from "./fallback.ts";
import { asSentence, overseersOf } from "./lifecycle.ts";
import { launchedMember, ofRun } from "./orders.ts";
import type { Launched } from "./state.ts";

// Nobody has to decide anything about a hand-over that works, so its notices wake nobody.

/** Call while the member has no process. Its next turn is the first of the new conversation. */
export function renewConversation(draft: Draft, member: Launched, { reason, to }: HandOver): void {
  const { name, run } = member;
  const { words } = draft;
  draft.emit({ type: "run.renewed", ...ofRun(member), reason, to });
  if (!reason) return;
  if (!hasWakingMail(member)) notify(draft, [name], { kind: "carry-on", content: words.carryOn });
  const content = to ? words.handedOver(name, run.cli, to.cli) : words.contextRenewed(name);
  notify(draft, overseersOf(member), { kind: "member-renewed", content, quiet: true });
}

/** The CLI could not resume the conversation, and has begun a new one. */
export function noteLostConversation(draft: Draft, member: Launched): void {
  draft.emit({ type: "run.renewed", ...ofRun(member), reason: "lost" });
  const content = draft.words.conversationLost(member.name);
  notify(draft, overseersOf(member), { kind: "member-renewed", content, quiet: true });
}

/** A fallback kind cannot be started. If it was the last one, the member is stuck, and that is news. */
export function rejectFallback(draft: Draft, member: Launched, cli: string, cause: string): void {
  const error = asSentence(cause);
  draft.emit({ type: "run.fallback_failed", ...ofRun(member), cli, error });
  const quiet = handOverFor(draft.state, launchedMember(draft.state, member.name)) !== undefined;
  const content = draft.words.fallbackFailed(member.name, cli, error);
  notify(draft, overseersOf(member), { kind: "member-trouble", content, quiet });
}
