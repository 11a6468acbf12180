import { setTimeout as sleep } from "node:timers/promises";
import { describeEvent, isBookkeeping } from "../../team/describe.ts";
import type { TeamEvent } from "../../team/events.ts";
import type { Mail } from "../../team/mail/envelope.ts";
import { hasUnread, isMail } from "../../team/mail/state.ts";
import { lockName } from "../../team/roster/presence.ts";
import { isActive, isTaskEvent, type Task } from "../../team/tasks/task.ts";
import { listMembers } from "../../tools/list-members.ts";
import type { Session } from "../../tools/session.ts";
import { Call, callTool } from "../../tools/tool.ts";
import type { FeedLine, TeamView } from "./frame.ts";
import type { Screen } from "./screen.ts";

const BACKLOG = 100;
/** The least time between two redraws, however busy the team is. */
const FRAME_MS = 50;

function clock(time: string): string {
  return new Date(time).toTimeString().slice(0, 8);
}

function mailLine({ time, from, content }: Mail): FeedLine {
  return { text: `${clock(time)} ${from} to you: ${content.replaceAll("\n", "\n         ")}`, tone: "mail" };
}

function eventLine(event: TeamEvent): FeedLine {
  const start = `${clock(event.time)} ${event.actor}`;
  if (event.type === "message.sent") return { text: `${start} ${describeEvent(event)}` };
  return { text: `${start} ${event.type} ${describeEvent(event)}`, tone: "quiet" };
}

function urgency(task: Task): number {
  return task.escalated ? 0 : isActive(task) ? 1 : task.status === "pending" ? 2 : 3;
}

async function viewOf(session: Session): Promise<TeamView> {
  const { team, you, members } = await callTool(session, listMembers, {});
  return session.peek(({ state }, me) => ({
    team,
    you,
    members: members.filter(({ role, status }) => role !== "user" && status !== "shut_down"),
    tasks: state.board.all().sort((a, b) => urgency(a) - urgency(b)),
    completed: state.board.finished.completed,
    requests: me.scope === "operator" ? [...state.requests.values()] : [],
  }));
}

/** Keeps the screen current until `signal` fires. Mail to this member counts as read once it is on the screen. */
export async function keepLive(session: Session, screen: Screen, signal: AbortSignal): Promise<void> {
  const { team, identity } = session;
  const isShown = (event: TeamEvent): boolean => {
    if (isMail(event) && (event.type === "notice.sent" || event.to.includes(identity.name))) return false;
    if (identity.scope === "operator") return !isBookkeeping(event);
    return isTaskEvent(event) || (isMail(event) && event.actor === identity.name);
  };
  let seq = 0;
  await session.tryLock(lockName.listening);
  await team.until(async () => {
    const { latest, hasMail } = await session.read(({ state }, me) => ({ latest: state.seq, hasMail: hasUnread(me) }));
    // The job was finished, and the next one's events are numbered from 1.
    if (latest < seq) seq = 0;
    for await (const events of team.events(Math.max(seq, latest - BACKLOG))) {
      screen.add(...events.filter(isShown).map(eventLine));
      seq = events.at(-1)?.seq ?? seq;
      if (seq >= latest) break;
    }
    const call = new Call(session);
    if (hasMail) screen.add(...(await call.takeMail(0)).map(mailLine));
    screen.show(await viewOf(session));
    await call.delivery?.confirm();
    await sleep(FRAME_MS);
  }, signal);
}
