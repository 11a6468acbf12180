import { byteLength, headOf } from "../text.ts";
import type { Cursor, MailEvent } from "./state.ts";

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

function mailOf(event: MailEvent): Mail {
  const { actor: from, to, time, content } = event;
  const common = { message_id: messageId(event.seq), from, to, time, content };
  if (event.type === "message.sent") return { ...common, type: event.broadcast ? "broadcast" : "direct" };
  return { ...common, type: "notice", kind: event.kind, task_id: event.task_id };
}

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

function escapeBody(text: string): string {
  return text.replace(/[&<>]/g, (character) => ENTITIES[character] ?? "");
}

/** Stops text outside an envelope, such as a task's, from posing as one. Code in it stays readable. */
export function defuse(text: string): string {
  return text.replace(/<(?=[\s/]{0,8}team-)/gi, "&lt;");
}

export function envelope(mail: Mail): string {
  const { from, message_id, type, kind, task_id, part } = mail;
  const time = `${mail.time.slice(0, 19)}Z`;
  const [tag, attributes] =
    type === "notice"
      ? ["team-event", { kind, task_id, message_id, part }]
      : ["team-inbound", { from, message_id, type, time, part }];
  const written = Object.entries(attributes).flatMap(([name, value]) =>
    value ? [` ${name}="${value.replace(/[&<>"]/g, (character) => ENTITIES[character] ?? "")}"`] : [],
  );
  return `<${tag}${written.join("")}>\n${escapeBody(mail.content)}\n</${tag}>`;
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

/** Takes as much mail from `from` on as fits in `bytes` of envelopes. Only a result's first message is ever split. */
export function pack(
  events: readonly MailEvent[],
  from: Cursor,
  bytes: number,
  isFirst: boolean,
): { mail: Mail[]; to: Cursor; room: number } {
  const mail: Mail[] = [];
  let to = from;
  let room = bytes;
  for (const event of events) {
    const whole = mailOf(event);
    const rest = partOf(whole, to.offset, whole.content.length - to.offset);
    const size = byteLength(envelope(rest)) + 1;
    if (size > room) {
      if (!isFirst || mail.length > 0 || room < SMALLEST_PART_BYTES) break;
      const part = firstPart(whole, to.offset, room);
      return { mail: [part], to: { after: to.after, offset: to.offset + part.content.length }, room: 0 };
    }
    mail.push(rest);
    room -= size;
    to = { after: event.seq, offset: 0 };
  }
  return { mail, to, room };
}
