import type { Draft } from "../draft.ts";
import type { EventOf } from "../events.ts";
import { markUnread, notify } from "../mail/rules.ts";
import { hasWakingMail } from "../mail/state.ts";
import { withdrawPermissions } from "../requests/permissions.ts";
import { LEAD, USER } from "../roster/state.ts";
import { isWorker } from "../schedule/state.ts";
import { isHandedIn } from "../tasks/task.ts";
import { headOf, listOf, unique } from "../text.ts";
import { noteTrouble, overseersOf } from "./lifecycle.ts";
import { launchedMember, ofRun } from "./orders.ts";
import type { Launched, Trouble, Usage } from "./state.ts";
import { limitReached, tokensOf } from "./status.ts";

const MAX_CHARACTER_BYTES = 4;

export interface TurnEnd {
  /** `interrupted` was an operator's order. `cut` was not, so the member is woken to carry on. */
  outcome: EventOf<"turn.ended">["outcome"];
  /** Whether the CLI has saved what it was shown in this turn. If not, that mail becomes unread again. */
  isDurable: boolean;
  usage: Usage;
  contextTokens?: number;
  text?: string;
  /** Who sent the messages that were pushed during the turn. */
  senders?: readonly string[];
  trouble?: Trouble;
}

function mailAs(draft: Draft, member: Launched, names: readonly string[], text: string, quiet?: true): void {
  const to = unique(names).filter((name) => name !== member.name && draft.state.members.get(name)?.left === false);
  if (to.length === 0) return;
  // Nobody can be told to shorten this text, so what one message cannot hold follows in the next.
  for (let rest = text; rest !== ""; ) {
    const content = headOf(rest, Math.max(draft.state.settings.max_message_bytes, MAX_CHARACTER_BYTES));
    draft.emit({ type: "message.sent", to, content, quiet }, member.name);
    rest = rest.slice(content.length);
  }
}

function report(draft: Draft, member: Launched, { text = "", senders = [] }: TurnEnd): void {
  const { state, words } = draft;
  const hasText = text.trim() !== "";
  if (member.run.bridged) {
    // Two members without tools would answer each other for ever.
    const askers = senders.filter((name) => !state.members.get(name)?.run?.bridged);
    if (hasText) mailAs(draft, member, askers.length > 0 ? askers : [LEAD], text);
    return;
  }
  // The member has reported if it sent mail in this turn. After claiming a task that it could begin, it must do so again.
  const taken = hasWakingMail(member) ? undefined : state.schedule.latest.find((claim) => claim.member === member.name);
  if (member.mailbox.lastSent > Math.max(member.run.epoch, taken?.seq ?? 0)) return;
  const held = state.board.activeOf(member.name).filter((task) => !isHandedIn(task));
  if (hasText) {
    // Nobody is waiting to hear from a member that was asked nothing and holds nothing.
    const quiet = senders.length === 0 && held.length === 0 ? true : undefined;
    if (quiet && isWorker(state, member.name)) return;
    mailAs(
      draft,
      member,
      [LEAD, ...senders.filter((name) => state.members.get(name)?.human)],
      words.lastWords(text),
      quiet,
    );
  } else if (held.length > 0) {
    const content = words.wentIdle(member.name, listOf(held.map(({ id }) => id)));
    notify(draft, [LEAD], { kind: "member-idle", content });
  }
}

/** Whether the turn was a retry with no new mail, which the API refused outright. The next can use the same mail. */
function isRefusedProbe({ run, mailbox }: Launched, { trouble, usage }: TurnEnd): boolean {
  const isRetry = !run.renewal && mailbox.lastWaking < run.epoch;
  return isRetry && trouble?.kind === "rate_limit" && tokensOf(usage) === 0;
}

export function endTurn(draft: Draft, member: Launched, end: TurnEnd): void {
  const { state, words } = draft;
  const { name, run } = member;
  const { outcome, usage } = end;
  if (!run.turn) return;
  const limitBefore = limitReached(state, run);
  withdrawPermissions(draft, name);
  // A member without tools cannot be told to carry on, so it gets the same mail again.
  const isRepeated = !end.isDurable || (outcome === "cut" && run.bridged) || isRefusedProbe(member, end);
  if (isRepeated) markUnread(draft, name, run.turn.from);
  if (outcome === "completed") report(draft, member, end);
  if (outcome === "failed") noteTrouble(draft, member, end.trouble ?? { kind: "error", detail: "No cause was given" });
  if ((outcome === "cut" || (outcome === "failed" && !isRepeated)) && !run.bridged) {
    notify(draft, [name], { kind: "carry-on", content: words.carryOn });
  }
  draft.emit({ type: "turn.ended", ...ofRun(member), usage, outcome, context_tokens: end.contextTokens });
  announcePause(draft, name, limitBefore);
}

/** Call after adding to a member's usage. `limitBefore` is the limit that it had reached already, if any. */
export function announcePause(draft: Draft, name: string, limitBefore: string | undefined): void {
  const member = launchedMember(draft.state, name);
  const limit = limitReached(draft.state, member.run);
  if (!limit || limitBefore) return;
  const content = draft.words.limitReached(name, limit);
  notify(draft, [...overseersOf(member), USER], { kind: "member-paused", content });
}
