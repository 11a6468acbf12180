import type { Draft } from "../draft.ts";
import type { EventOf } from "../events.ts";
import { Refusal } from "../refusal.ts";
import { findMember, presentMember, presentMembers } from "../roster/lookup.ts";
import { USER } from "../roster/state.ts";
import type { TeamState } from "../state.ts";
import { subject } from "../subjects.ts";
import { byteLength, quote, splitList, unique } from "../text.ts";
import { type Cursor, isBefore } from "./state.ts";

export interface Outgoing {
  /** A name, names with commas, or `*`. */
  to: string;
  content: string;
  quiet?: boolean;
  key?: string;
}

export function recipientsOf(state: TeamState, sender: string, to: string): string[] {
  if (to === "*") {
    // The person is not an agent to be briefed, so only mail that names `user` reaches them.
    return presentMembers(state)
      .map((member) => member.name)
      .filter((name) => name !== sender && name !== USER);
  }
  const names = splitList(to);
  if (names.includes("*")) {
    throw new Refusal("INVALID_TARGET", `"*" cannot be mixed with names.`, `Send to "*" alone, or list the names.`);
  }
  const recipients = unique(names.map((name) => presentMember(state, name).name));
  if (recipients.includes(sender)) {
    throw new Refusal("SELF_MESSAGE", `You are ${sender}, and cannot mail yourself.`, "Name someone else.");
  }
  return recipients;
}

export function checkMessageSize(state: TeamState, content: string): void {
  const bytes = byteLength(content);
  if (bytes <= state.settings.max_message_bytes) return;
  throw new Refusal(
    "MESSAGE_TOO_LARGE",
    `The message is ${bytes} bytes; the limit is ${state.settings.max_message_bytes}.`,
    "Put the text in a file or the workspace and send its path.",
  );
}

/** The message first sent under this key, provided that this is a retry of it. */
function firstAttempt(draft: Draft, { to, content, key }: Outgoing): EventOf<"message.sent"> | undefined {
  const [first] = key ? draft.history(subject.retryKey(draft.actor, key)) : [];
  if (first?.type !== "message.sent") return undefined;
  const names = (): string[] => unique(splitList(to).map((name) => findMember(draft.state, name).name));
  const isSameAudience = to === "*" ? first.broadcast : String(names().sort()) === String(first.to.toSorted());
  if (isSameAudience && first.content === content) return first;
  throw new Refusal("KEY_REUSED", `Key ${quote(key ?? "")} belongs to a different message.`, "Use a new key.");
}

export function sendMessage(draft: Draft, outgoing: Outgoing): { message: EventOf<"message.sent">; repeated: boolean } {
  const first = firstAttempt(draft, outgoing);
  if (first) return { message: first, repeated: true };
  const { content, quiet, key } = outgoing;
  checkMessageSize(draft.state, content);
  const to = recipientsOf(draft.state, draft.actor, outgoing.to);
  if (to.length === 0) throw new Refusal("INVALID_TARGET", "There is nobody to send it to.", "See list_members.");
  const broadcast = outgoing.to === "*" || undefined;
  const message = draft.emit({ type: "message.sent", to, content, quiet: quiet || undefined, broadcast, key });
  return { message, repeated: false };
}

export interface Notice {
  kind: string;
  content: string;
  task_id?: string;
  quiet?: boolean;
  /** Tells the actor too, who is otherwise left out. */
  toActor?: boolean;
}

/** Mails a notice to those of `names` who are still in the team. */
export function notify(draft: Draft, names: readonly (string | null)[], { toActor, ...notice }: Notice): void {
  const to = unique(names).filter(
    (name): name is string =>
      name !== null && draft.state.members.get(name)?.left === false && (toActor || name !== draft.actor),
  );
  if (to.length > 0) draft.emit({ type: "notice.sent", to, ...notice, quiet: notice.quiet || undefined });
}

export function markDelivered(draft: Draft, member: string, cursor: Cursor): void {
  const { delivered } = findMember(draft.state, member).mailbox;
  if (isBefore(delivered, cursor)) draft.emit({ type: "mail.delivered", member, ...cursor });
}

export function markUnread(draft: Draft, member: string, cursor: Cursor): void {
  const { delivered } = findMember(draft.state, member).mailbox;
  if (isBefore(cursor, delivered)) draft.emit({ type: "mail.returned", member, ...cursor });
}

/** Tells a member's other servers to end one of its calls or, with none named, its waits. Returns the event's number. */
export function cancelCall(draft: Draft, call?: string): number {
  return draft.emit({ type: "call.cancelled", call }).seq;
}
