import { SYSTEM } from "../roster/state.ts";
import { byteLength, headOf } from "../text.ts";
import type { MailEvent } from "./state.ts";

/** One message, or one part of a long one, as a member is shown it. */
export interface Mail {
  message_id: string;
  from: string;
  to: string[];
  type: "direct" | "broadcast" | "notice";
  /** What a notice is about, such as `task-assigned`. */
  kind?: string;
  task_id?: string;
  time: string;
  content: string;
  /** Which characters these are, such as `1-8000 of 65536`, when they are not all of them. */
  part?: string;
}

export function messageId(seq: number): string {
  return `msg-${seq}`;
}

/** An ISO time without its milliseconds. */
export function toTheSecond(time: string): string {
  return `${time.slice(0, 19)}Z`;
}

export function mailOf(event: MailEvent): Mail {
  const { actor: from, to, time, content } = event;
  const common = { message_id: messageId(event.seq), from, to, time, content };
  if (event.type === "message.sent") return { ...common, type: event.broadcast ? "broadcast" : "direct" };
  return { ...common, type: "notice", kind: event.kind, task_id: event.task_id };
}

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

export function escapeBody(text: string): string {
  return text.replace(/[&<>]/g, (character) => ENTITIES[character] ?? "");
}

/** Stops text outside an envelope, such as a task's, from posing as one. Code in it stays readable. */
export function defuse(text: string): string {
  return text.replace(/<(?=[\s/]{0,8}team-)/gi, "&lt;");
}

export function envelope(mail: Mail): string {
  const { from, message_id, type, kind, task_id, part } = mail;
  const time = toTheSecond(mail.time);
  const [tag, attributes] =
    type === "notice"
      ? ["team-event", { kind, task_id, message_id, time, part }]
      : ["team-inbound", { from, message_id, type, time, part }];
  const written = Object.entries(attributes).flatMap(([name, value]) =>
    value ? [` ${name}="${value.replace(/[&<>"]/g, (character) => ENTITIES[character] ?? "")}"`] : [],
  );
  return `<${tag}${written.join("")}>\n${escapeBody(mail.content)}\n</${tag}>`;
}

/** The envelope of a notice that is pushed to a launched member and never stored. */
export function unstoredNotice(kind: string, content: string, now: number): string {
  const time = new Date(now).toISOString();
  return envelope({ message_id: "", from: SYSTEM, to: [], type: "notice", kind, time, content });
}

function partOf(whole: Mail, start: number, length: number): Mail {
  const total = whole.content.length;
  if (length === total) return whole;
  const content = whole.content.slice(start, start + length);
  return { ...whole, content, part: `${start + 1}-${start + length} of ${total}` };
}

/** Less room than this is not worth starting a long message in. */
const SMALLEST_PART_BYTES = 1_000;

function firstPart(whole: Mail, offset: number, bytes: number): Mail {
  let part = partOf(whole, offset, headOf(whole.content.slice(offset), bytes - 300).length);
  // Escaping can make a body up to five times as long.
  while (byteLength(envelope(part)) > bytes) {
    part = partOf(whole, offset, headOf(part.content, Math.floor(byteLength(part.content) * 0.8)).length);
  }
  return part;
}

/** The message from `offset` on, if that fits in `bytes` of envelope. With `maySplit`, as much of it as does. */
export function fit(event: MailEvent, offset: number, bytes: number, maySplit: boolean): Mail | undefined {
  const whole = mailOf(event);
  const rest = partOf(whole, offset, whole.content.length - offset);
  if (sizeOf(rest) <= bytes) return rest;
  return maySplit && bytes >= SMALLEST_PART_BYTES ? firstPart(whole, offset, bytes) : undefined;
}

/** With the line break that follows it. */
export function sizeOf(mail: Mail): number {
  return byteLength(envelope(mail)) + 1;
}
