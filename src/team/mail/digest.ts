import type { Mail } from "./envelope.ts";
import type { MailEvent } from "./state.ts";

/** A completion that woke nobody. */
export function isForDigest(event: MailEvent): boolean {
  return event.type === "notice.sent" && event.kind === "task-completed" && event.quiet === true;
}

/** The mail, with those in `routine` as one notice in the place of the last of them. */
export function withDigest(mail: readonly Mail[], routine: readonly Mail[]): Mail[] {
  const last = routine.at(-1);
  if (!last || routine.length === 1) return [...mail];
  const content = routine.map((each) => each.content).join("\n");
  const digest = { ...last, kind: "digest", task_id: undefined, content };
  return mail.flatMap((each) => (each === last ? digest : routine.includes(each) ? [] : each));
}
