import type { TeamEvent } from "../../../src/team/events.ts";
import type { History } from "../harness/history.ts";

/** The messages, or parts of messages, in a tool result or a prompt. */
export function mailIn(text: string) {
  return [...text.matchAll(/<team-(?:inbound|event) ([^>]*)>\n([^<]*)\n<\/team-/g)].map(([, attributes, body]) => ({
    seq: Number(/message_id="msg-(\d+)"/.exec(attributes)?.[1]),
    kind: /kind="([^"]+)"/.exec(attributes)?.[1],
    offset: Number(/part="(\d+)/.exec(attributes)?.[1] ?? 1) - 1,
    content: body.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&"),
  }));
}

/** All of a member's mail as one text, and where each message starts in it. */
function mailboxOf(events: TeamEvent[], member: string) {
  const starts = new Map<number, number>();
  const notices: { seq: number; offset: number; content: string }[] = [];
  let stream = "";
  for (const event of events) {
    if ((event.type !== "message.sent" && event.type !== "notice.sent") || !event.to.includes(member)) continue;
    starts.set(event.seq, stream.length);
    stream += event.content;
    if (event.type === "notice.sent") notices.push({ seq: event.seq, offset: 0, content: event.content });
  }
  return { starts, stream, notices };
}

/**
 * The mail in a result, with each digest and summary replaced by the notices that it stands for. A digest holds their
 * text. A summary counts those up to its own id that the result shows in no other way. Neither may stand for a message.
 */
function unfolded(text: string, { notices, starts }: ReturnType<typeof mailboxOf>, furthest: number) {
  const shown = mailIn(text);
  const [digest, summary] = ["digest", "overtaken"].map((kind) => shown.find((each) => each.kind === kind));
  const plain = shown.filter((each) => each !== digest && each !== summary);
  const digested = notices.filter(({ content }) => `\n${digest?.content}\n`.includes(`\n${content}\n`));
  const isWhole = digested.map(({ content }) => content).join("\n") === digest?.content;
  const folded = digest && !isWhole ? [digest] : digested;
  if (summary) {
    const others = [...plain, ...folded].map(({ seq }) => seq);
    const from = Math.min(furthest, ...others.map((seq) => starts.get(seq)));
    const unseen = notices.filter(({ seq }) => starts.get(seq) >= from && seq <= summary.seq && !others.includes(seq));
    const counted = [...summary.content.matchAll(/^\W*(\d+) [a-z-]+/gm)].reduce((sum, [, n]) => sum + Number(n), 0);
    // It lists only so many kinds.
    folded.push(...(summary.content.endsWith("…") ? unseen : unseen.slice(Math.max(unseen.length - counted, 0))));
  }
  for (const notice of folded.sort((a, b) => a.seq - b.seq)) {
    const next = plain.findIndex(({ seq }) => seq > notice.seq);
    plain.splice(next < 0 ? plain.length : next, 0, notice);
  }
  return plain;
}

/** A member is shown its whole mailbox, in order and with no gap. It may be shown mail again only after a fault. */
export function* checkMail({ members, calls, events }: History) {
  for (const member of members) {
    const mailbox = mailboxOf(events, member);
    const { starts, stream } = mailbox;
    let [position, furthest, mayRepeat] = [0, 0, false];
    for (const { text, fault } of calls.filter((call) => call.member === member)) {
      for (const { seq, offset, content } of unfolded(text, mailbox, furthest)) {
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
