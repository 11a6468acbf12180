import type { TeamEvent } from "../../../src/team/events.ts";
import type { Call, History } from "../harness/history.ts";

const EXPECTED_REFUSAL = /^TEAM_(TASK_\w+|MEMBER_\w+|LEAD_REQUIRED|INVALID_TARGET|JOURNAL_BUSY):/;

/** What a call asks to have stored, if that is unique to it and its retries. */
export function askedBy({ member, tool, args }: Call) {
  const text = tool === "create_task" ? args.tasks[0].title : (args.content ?? args.note ?? args.title);
  return text && `${member}: ${text}`;
}

export function storedBy(event: TeamEvent) {
  const text =
    (event.type === "message.sent" && event.content) ||
    (event.type === "task.created" && event.title) ||
    (event.type === "task.edited" && event.changes.title) ||
    (event.type === "task.completed" && event.note);
  return text && `${event.actor}: ${text}`;
}

/** An acknowledged write is stored once, in its caller's order and under the id that it was told. A refusal is not. */
export function* checkWrites({ calls, events, members }: History) {
  const stored = new Map<string, number>();
  for (const [index, event] of events.entries()) {
    if (event.seq !== index + 1) yield `missing: event ${index + 1} has number ${event.seq}`;
    const write = members.includes(event.actor) && storedBy(event);
    if (!write) continue;
    if (stored.has(write)) yield `doubled: events ${stored.get(write)} and ${event.seq} are one write`;
    stored.set(write, event.seq);
  }

  const unexplained = new Set(stored.keys());
  const latest = new Map<string, number>();
  for (const call of calls) {
    const { member, outcome, text } = call;
    if (outcome === "refused" && !EXPECTED_REFUSAL.test(text)) yield `failed: ${member}'s ${call.tool}: ${text}`;
    const write = askedBy(call);
    if (!write || outcome === "refused") continue;
    unexplained.delete(write);
    if (outcome === "unknown") continue;
    const seq = stored.get(write);
    const told = Number(/^(?:Sent|Already sent as) msg-(\d+)/.exec(text)?.[1] ?? seq);
    if (seq === undefined || seq !== told) yield `missing: ${member} was told "${text.slice(0, 60)}"`;
    else if (seq < (latest.get(member) ?? 0)) yield `reordered: event ${seq} came before ${member}'s earlier write`;
    else latest.set(member, seq);
  }
  for (const write of unexplained) yield `unasked: event ${stored.get(write)} was refused or never requested`;
}
