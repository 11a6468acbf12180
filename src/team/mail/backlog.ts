import type { View } from "../draft.ts";
import type { EventOf } from "../events.ts";
import { SYSTEM } from "../roster/state.ts";
import type { TeamState } from "../state.ts";
import { listOf, unique } from "../text.ts";
import { type Mail, messageId, toTheSecond } from "./envelope.ts";
import type { MailEvent } from "./state.ts";

// Notices wait in the journal for as long as their reader is away. By then many of them are no longer true.

/** With more unread mail than this, routine notices are listed and not shown one by one. */
export const LONG_BACKLOG = 20;
/** The most that `summaryOf` can take, as an envelope. */
export const SUMMARY_BYTES = 1_000;
const KINDS_LISTED = 5;

export const REQUEST_NOTICES = ["permission-request", "plan-request"];
const OFFERS = ["task-ready", "task-assigned"];
/** These ask for something to be done about a task. */
const CALLS_TO_ACT = [
  ...OFFERS,
  "task-revision",
  "task-review-request",
  "review-escalated",
  "task-stalled",
  "member-offline",
  "nudge",
  "edits-clash",
  "clash-landed",
];
const ROUTINE = ["task-completed", "task-verified", "task-released", "member-idle", "team-changed"];

const requestsIn = ({ content }: MailEvent): string[] => content.match(/\breq-\d+\b/g) ?? [];

/** The task has ended, or has been taken since the notice that offers it. */
function isAnswered({ board, schedule }: TeamState, { kind, task_id, seq }: EventOf<"notice.sent">): boolean {
  if (task_id === undefined) return false;
  const isTaken = schedule.latest.some((claim) => claim.task_id === task_id && claim.seq > seq);
  return !board.get(task_id) || (OFFERS.includes(kind) && isTaken);
}

/** Whether this is a notice that only the summary need mention. What members wrote is always shown. */
export function isOvertaken(state: TeamState, event: MailEvent, isBacklogLong: boolean): boolean {
  // Mail is read without a lock, so it can be newer than the state.
  if (event.type !== "notice.sent" || event.seq > state.seq) return false;
  if (REQUEST_NOTICES.includes(event.kind)) return !requestsIn(event).some((id) => state.requests.has(id));
  if (CALLS_TO_ACT.includes(event.kind)) return isAnswered(state, event);
  // The completion that woke the reader is shown in full, unless more tasks have become ready since.
  const wokeReader = event.kind === "task-completed" && !event.quiet && event.seq > state.schedule.opened;
  return isBacklogLong && ROUTINE.includes(event.kind) && !wokeReader;
}

/** One dated notice in place of those that are overtaken. It has the id of the last. */
export function summaryOf({ words }: View, notices: readonly MailEvent[]): Mail | undefined {
  const [first, last] = [notices[0], notices.at(-1)];
  if (!first || !last) return undefined;
  const byKind = new Map<string, (string | undefined)[]>();
  for (const notice of notices) {
    if (notice.type !== "notice.sent") continue;
    const subjects = byKind.get(notice.kind) ?? [];
    subjects.push(REQUEST_NOTICES.includes(notice.kind) ? `req-${notice.seq - 1}` : notice.task_id);
    byKind.set(notice.kind, subjects);
  }
  const lines = [...byKind].map(([kind, subjects]) => {
    const ids = listOf(unique(subjects.flatMap((id) => id ?? [])), 5);
    return `${subjects.length} ${kind}${ids && `: ${ids.slice(0, 100)}`}`;
  });
  const kinds = [...lines.slice(0, KINDS_LISTED), ...(lines.length > KINDS_LISTED ? ["…"] : [])];
  const content = words.noticesFolded(toTheSecond(first.time), toTheSecond(last.time), kinds);
  const { to, time } = last;
  return { message_id: messageId(last.seq), from: SYSTEM, to, type: "notice", kind: "overtaken", time, content };
}
