import { runTimers } from "../../supervisor/timers.ts";
import type { TeamEvent } from "../../team/events.ts";
import { REQUEST_NOTICES } from "../../team/mail/backlog.ts";
import { hasUnread } from "../../team/mail/state.ts";
import { Refusal } from "../../team/refusal.ts";
import type { Request } from "../../team/requests/state.ts";
import { permissionHeading } from "../../team/requests/summary.ts";
import type { TeamState } from "../../team/state.ts";
import { excerpt } from "../../team/text.ts";
import { approve } from "../../tools/approve.ts";
import { awaitCompletion } from "../../tools/await-completion.ts";
import { stopTeammates } from "../../tools/control-members.ts";
import type { Session } from "../../tools/session.ts";
import { Call, callTool } from "../../tools/tool.ts";
import { withNotifications } from "../notifications.ts";
import { printable, say } from "../output.ts";
import { fit } from "../table.ts";
import { askLine, isInteractive, isYes } from "./dialogue.ts";

const CLEAR_LINE = "\r\u001b[2K";

function newsOf(event: TeamEvent, { board }: TeamState): string | undefined {
  const title = "task_id" in event ? board.get(event.task_id ?? "")?.title : undefined;
  switch (event.type) {
    case "task.claimed":
    case "task.assigned":
      return event.status && `${event.task_id} started by ${event.assignee}${title ? `: ${excerpt(title)}` : ""}`;
    case "task.submitted":
      return `${event.task_id} is in review`;
    case "task.returned":
      return `${event.task_id} was sent back: ${excerpt(event.feedback)}`;
    case "task.released":
      return `${event.task_id} is back on the board`;
    case "task.completed":
      return `${event.task_id} completed${event.note && `: ${excerpt(event.note)}`}`;
    case "task.cancelled":
      return `${event.task_id} was cancelled`;
    default:
      return undefined;
  }
}

function progressOf({ board }: TeamState): string {
  const { completed } = board.finished;
  const active = board
    .active()
    .map(({ id, assignee, status }) => `${id} (${status === "in_progress" ? assignee : status.replace("_", " ")})`);
  return `${completed} of ${completed + board.size} done${active.length > 0 ? ` · ${active.join(", ")}` : ""}`;
}

/** The call in full, since its end may be what matters. Indented, it cannot pose as a line of Crewline's. */
function requestText(request: Request): string {
  const { member, kind, text } = request;
  const heading = kind === "permission" ? permissionHeading(request) : `${member} has a ${kind}`;
  return [`${heading}:`, ...text.split("\n")].join("\n    ");
}

/** Asks until the person answers, or until the request is settled elsewhere. */
async function answerInPlace(session: Session, { id, kind }: Request, signal: AbortSignal): Promise<void> {
  const settled = new AbortController();
  const over = AbortSignal.any([signal, settled.signal]);
  const isGone = (): Promise<true | undefined> => session.read(({ state }) => !state.requests.has(id) || undefined);
  const watching = session.team.until(isGone, over).finally(() => settled.abort());
  let answer: string | undefined = "";
  while (answer === "")
    answer = await askLine(kind === "question" ? "Your answer, or n: " : "Allow it? y, n, or why not: ", over);
  settled.abort();
  await watching;
  if (answer === undefined) return say("");
  const isNo = /^no?$/i.test(answer);
  const approved = kind === "question" ? !isNo : isYes(answer);
  const feedback = isNo || isYes(answer) ? undefined : answer;
  await callTool(session, approve, { request_id: id, approved, feedback }).catch((error) => {
    if (!(error instanceof Refusal)) throw error;
    say(error.message);
  });
}

/** Shows what happens after `since` until the signal fires, with a line of status below it on a terminal. */
async function showProgress(
  session: Session,
  since: number,
  signal: AbortSignal,
  turn: { isAsking: boolean },
): Promise<void> {
  const { team } = session;
  const status = (text: string): unknown =>
    process.stderr.isTTY && process.stderr.write(CLEAR_LINE + fit(printable(text), process.stderr.columns - 1));
  const shown = new Set<string>();
  let seq = since;
  async function look(): Promise<undefined> {
    status("");
    const hasMail = await session.read((_view, me) => hasUnread(me));
    for await (const events of team.events(seq)) {
      seq = events.at(-1)?.seq ?? seq;
      for (const event of events) {
        const news = await team.peek(({ state }) => newsOf(event, state));
        if (news) say(`${new Date(event.time).toTimeString().slice(0, 8)} ${news}`);
      }
    }
    const call = new Call(session);
    // A plan or a permission is shown below, in a person's terms.
    const mail = (hasMail ? await call.takeMail(0) : []).filter(({ kind = "" }) => !REQUEST_NOTICES.includes(kind));
    for (const { from, content } of mail) say(`From ${from}:\n${content.replace(/^/gm, "    ")}`);
    await call.delivery?.confirm();
    for (;;) {
      const request = await session.read(({ state }) => [...state.requests.values()].find(({ id }) => !shown.has(id)));
      if (!request || signal.aborted) break;
      shown.add(request.id);
      say(requestText(request));
      turn.isAsking = isInteractive();
      if (turn.isAsking) await answerInPlace(session, request, signal);
      else say(`To answer: crewline approve ${request.id} [--reject]`);
      turn.isAsking = false;
    }
    status(await team.peek(({ state }) => progressOf(state)));
  }
  await team.until(look, signal);
  await look();
  status("");
}

/**
 * Follows the team until every task is finished, and resolves to why not if it comes to a standstill.
 * The signal stops the team, which is no failure of the job: the next command carries on.
 */
export async function watchJob(session: Session, since: number, signal: AbortSignal): Promise<Refusal | undefined> {
  const ended = new AbortController();
  const turn = { isAsking: false };
  const over = AbortSignal.any([signal, ended.signal]);
  async function outcome(): Promise<Refusal | undefined> {
    try {
      await callTool(session, awaitCompletion, {}, { signal: over });
      return undefined;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return error.code === "TEAM_STUCK" && turn.isAsking ? outcome() : error;
    }
  }
  const jobs = [outcome(), showProgress(session, since, over, turn)] as const;
  const clock = runTimers(session.team, over).catch(() => {});
  const [failure] = await withNotifications(session, () =>
    Promise.all([jobs[0].finally(() => ended.abort()), jobs[1].finally(() => ended.abort()), clock]),
  );
  if (!signal.aborted) return failure;
  say("Stopping the team.");
  await callTool(session, stopTeammates, {});
  return new Refusal("WAIT_ABORTED", "The team is stopped, and its work is kept.", "Run the same command to carry on.");
}
