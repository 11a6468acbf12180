import type { TeamEvent } from "../../../src/team/events.ts";
import type { History } from "../harness/history.ts";

/** The messages, or parts of messages, in a tool result or a prompt. */
export function mailIn(text: string) {
  return [...text.matchAll(/<team-(?:inbound|event) ([^>]*)>\n([^<]*)\n<\/team-/g)].map(([, attributes, body]) => ({
    seq: Number(/message_id="msg-(\d+)"/.exec(attributes)?.[1]),
    offset: Number(/part="(\d+)/.exec(attributes)?.[1] ?? 1) - 1,
    content: body.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&"),
  }));
}

/** All of a member's mail as one text, and where each message starts in it. */
function mailboxOf(events: TeamEvent[], member: string) {
  const starts = new Map<number, number>();
  let stream = "";
  for (const event of events) {
    if ((event.type !== "message.sent" && event.type !== "notice.sent") || !event.to.includes(member)) continue;
    starts.set(event.seq, stream.length);
    stream += event.content;
  }
  return { starts, stream };
}

/** A member is shown its whole mailbox, in order and with no gap. It may be shown mail again only after a fault. */
export function* checkMail({ members, calls, events }: History) {
  for (const member of members) {
    const { starts, stream } = mailboxOf(events, member);
    let [position, furthest, mayRepeat] = [0, 0, false];
    for (const { text, fault } of calls.filter((call) => call.member === member)) {
      for (const { seq, offset, content } of mailIn(text)) {
        const start = (starts.get(seq) ?? Number.NaN) + offset;
        if (Number.isNaN(start) || !stream.startsWith(content, start)) {
          yield `mail: ${member} was shown a msg-${seq} that was not sent to it`;
          continue;
        }
        if (start > furthest) yield `mail: ${member} lost mail before msg-${seq}, or got it out of order`;
        if (start < position && !mayRepeat) yield `mail: ${member} was shown msg-${seq} again without a fault`;
        position = start + content.length;
        furthest = Math.max(furthest, position);
        mayRepeat = false;
      }
      if (fault === "kill") mayRepeat = true;
    }
    if (furthest < stream.length) yield `mail: ${member} never got the end of its mail`;
  }
}

/** A turn's answer is stored with its end, so however often turns are cut, each message is answered once, in order. */
export function* checkAnswers({ teammates, events }: History) {
  for (const teammate of teammates) {
    const asked = [...mailboxOf(events, teammate).starts.keys()];
    const answered = events
      .flatMap(
        (event) => (event.type === "message.sent" && event.actor === teammate && event.content.match(/\d+/g)) || [],
      )
      .map(Number);
    const wrong = asked.findIndex((seq, i) => seq !== answered[i]);
    if (wrong >= 0) yield `answers: ${teammate} answered msg-${answered[wrong]} where msg-${asked[wrong]} was due`;
    else if (answered.length > asked.length) yield `answers: ${teammate} answered msg-${answered.at(-1)} again`;
  }
}
