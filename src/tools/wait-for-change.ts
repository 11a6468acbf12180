import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { heldLocks } from "../journal/presence.ts";
import type { ProcessLock } from "../journal/store.ts";
import { LIMITS } from "../team/limits.ts";
import type { Mail } from "../team/mail/envelope.ts";
import { markUnread } from "../team/mail/rules.ts";
import { hasUnread, hasWakingMail } from "../team/mail/state.ts";
import { text } from "../team/parse.ts";
import { Refusal } from "../team/refusal.ts";
import { isWorthWaitingFor } from "../team/roster/activity.ts";
import { presentMembers } from "../team/roster/lookup.ts";
import { lockName } from "../team/roster/presence.ts";
import { LEAD, type Member } from "../team/roster/state.ts";
import { offeredTo } from "../team/schedule/offers.ts";
import type { Task } from "../team/tasks/task.ts";
import { excerpt, quote } from "../team/text.ts";
import type { Session } from "./session.ts";
import { type Call, defineTool } from "./tool.ts";

export interface News {
  /** Why the wait ended. `pushed` means that the mail is reaching the caller by another route. */
  reason: "mail" | "work" | "pushed" | "timeout" | "no_active_peer" | "end_turn";
  messages: readonly Mail[];
  /** Tasks that the caller could claim now. */
  ready: Task[];
}

const READY_SHOWN = 3;
const TEXT_BYTES = 1_200;
/** Time for the supervisor's push to reach the CLI before the wait ends and the model takes its next step. */
const PUSH_GRACE_MS = 100;

/** Time for a busy supervisor to record that the CLI has taken the prompt that opened its turn. */
const RECEIPT_PATIENCE_MS = 3_000;

const versionOf = (task: Task): string => `${task.id}@${task.revision}`;

/** Waits until the prompt that opened a launched member's turn is recorded as delivered, or it would pass for new mail. */
async function awaitOpeningReceipt(session: Session): Promise<void> {
  const isRecorded = (me: Member): boolean => {
    const from = me.run?.turn?.from;
    return (
      !me.run?.tree || !hasWakingMail(me) || (from !== undefined && !isDeepStrictEqual(from, me.mailbox.delivered))
    );
  };
  if (await session.peek((_view, me) => isRecorded(me))) return;
  const check = (): Promise<true | undefined> => session.read((_view, me) => isRecorded(me) || undefined);
  await session.team.until(check, AbortSignal.timeout(RECEIPT_PATIENCE_MS));
}

/** The news, if there is any that is worth a model's turn. Given a reason for `otherwise`, it returns whatever there is. */
async function look(call: Call, otherwise?: News["reason"]): Promise<News | undefined> {
  const { session } = call;
  const { me, ready } = await session.read(({ state }, member) => ({ me: member, ready: offeredTo(state, member) }));
  const hasWork = ready.some((task) => task.updated_by !== me.name && !session.announced.has(versionOf(task)));
  const wantsMail = hasWakingMail(me) || (hasUnread(me) && (hasWork || otherwise !== undefined));
  const messages = wantsMail ? await call.takeMail(TEXT_BYTES) : [];
  const isPushed = messages.length === 0 && me.run !== undefined && hasWakingMail(me);
  const reason = messages.length > 0 ? "mail" : isPushed ? "pushed" : hasWork ? "work" : otherwise;
  if (!reason) return undefined;
  if (isPushed) await sleep(PUSH_GRACE_MS);
  session.announced = new Set(ready.map(versionOf));
  return { reason, messages, ready };
}

async function readAgain(session: Session, since: string): Promise<void> {
  const seq = /^(?:msg-)?(\d{1,15})$/.exec(since)?.[1];
  if (!seq) throw new Refusal("INVALID_ARGUMENT", `since cannot be ${quote(since)}.`, "Give a message id: msg-12.");
  await session.write((draft, me) => markUnread(draft, me.name, { after: Math.max(Number(seq) - 1, 0), offset: 0 }));
}

async function isLeadAlone(session: Session): Promise<boolean> {
  if (session.identity.name !== LEAD) return false;
  const held = await heldLocks(session.team);
  return session.peek(
    ({ state }) => !presentMembers(state).some((m) => m.name !== LEAD && isWorthWaitingFor(state, m, held)),
  );
}

/** A launched member need not wait: its supervisor wakes it, and each wait that timed out would cost a model request. */
async function whyNotWait(session: Session): Promise<News["reason"] | undefined> {
  if (await session.peek((_view, me) => me.run)) return "end_turn";
  return (await isLeadAlone(session)) ? "no_active_peer" : undefined;
}

async function listen(call: Call, seconds: number): Promise<News | undefined> {
  const { team, identity } = call.session;
  const over = new AbortController();
  const end = (): void => over.abort(null);
  const timer = setTimeout(end, seconds * 1_000);
  call.signal?.addEventListener("abort", end);
  let listening: ProcessLock | undefined;
  try {
    return await team.until(async () => {
      if (!listening || listening.lost?.aborted)
        listening = await team.store.tryLock(lockName.listening(identity.name));
      return look(call);
    }, over.signal);
  } finally {
    clearTimeout(timer);
    call.signal?.removeEventListener("abort", end);
    // Not awaited: on PostgreSQL the news would be a round trip later.
    void listening?.release().catch(() => {});
  }
}

const WHY: Record<News["reason"], string> = {
  mail: "",
  work: "",
  pushed: "New mail follows.",
  timeout: "Nothing new. Wait again if you expect something.",
  end_turn: "Nothing new. End your turn: mail and ready tasks will wake you.",
  no_active_peer: "No teammate is at work, so there is nothing to wait for. Hand out work, do it yourself, or finish.",
};

export const waitForChange = defineTool({
  name: "wait_for_change",
  description:
    "Block until there is mail or a task for you, and return it. Never poll. since: a message_id to read again from.",
  input: z.strictObject({
    timeout_s: z.number().min(0).max(LIMITS.waitSeconds).optional(),
    since: text(LIMITS.name).optional(),
  }),
  scope: "member",
  effect: "adds",
  async run(call, { timeout_s, since }): Promise<News> {
    await awaitOpeningReceipt(call.session);
    if (since) await readAgain(call.session, since);
    const noNeedToWait = timeout_s === undefined ? await whyNotWait(call.session) : undefined;
    const seconds = noNeedToWait || since ? 0 : (timeout_s ?? call.defaultWaitSeconds);
    const news = seconds > 0 && !call.signal?.aborted ? await listen(call, seconds) : undefined;
    if (call.signal?.aborted)
      throw new Refusal("WAIT_ABORTED", "The wait was ended early.", "Your mail is still unread.");
    const reason = noNeedToWait ?? "timeout";
    return news ?? (await look(call, reason)) ?? { reason, messages: [], ready: [] };
  },
  text({ reason, ready }) {
    const shown = ready.slice(0, READY_SHOWN).map(({ id, title }) => `${id} "${excerpt(title, 60)}"`);
    const more = ready.length > READY_SHOWN ? ` and ${ready.length - READY_SHOWN} more` : "";
    return [WHY[reason], ready.length > 0 && `Ready for claim_task: ${shown.join(", ")}${more}.`]
      .filter(Boolean)
      .join("\n");
  },
});
