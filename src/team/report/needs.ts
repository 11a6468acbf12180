import { tipOf } from "../landing/lookup.ts";
import { toTheSecond } from "../mail/envelope.ts";
import type { MailEvent } from "../mail/state.ts";
import type { Request } from "../requests/state.ts";
import { requestLine } from "../requests/summary.ts";
import { isTeammate, presentMembers } from "../roster/lookup.ts";
import { type HeldLocks, statusOf } from "../roster/presence.ts";
import { type Member, USER } from "../roster/state.ts";
import { type Launched, launchedMembers } from "../runs/state.ts";
import { limitReached, tokensOf } from "../runs/status.ts";
import { resetOf, usageLimitOf } from "../runs/usage-limits.ts";
import { whyStuck } from "../stalls/ending.ts";
import { NUDGES } from "../stalls/timers.ts";
import type { TeamState } from "../state.ts";
import { awaitsAuthor, awaitsVotes, silentReviewers, type Task } from "../tasks/task.ts";
import { excerpt, listOf, unique } from "../text.ts";
import { deliveryOf, undeliveredText } from "./delivery.ts";
import { count } from "./figures.ts";

/** Something that waits for a person. */
export interface Need {
  /** The same for as long as this need lasts, and different when another of its kind arises. */
  id: string;
  kind: "request" | "review" | "task" | "trouble" | "stall" | "merge" | "mail";
  text: string;
  /** What deals with it. */
  command?: string;
  member?: string;
  task_id?: string;
}

function requestNeed(request: Request): Need {
  const { id, kind, member, task_id } = request;
  const what = kind === "plan" ? `${member} has a plan` : "A workflow asks";
  const text = kind === "permission" ? requestLine(request) : `${what}: ${excerpt(request.text)}`;
  return { id, kind: "request", text, command: `crewline approve ${id}`, member, task_id };
}

function taskNeed(task: Task, me: Member): Need | undefined {
  const { id: task_id, assignee } = task;
  const named = `${task_id} "${excerpt(task.title, 60)}"`;
  const mayRule = task.escalated && me.scope === "operator" && (assignee !== me.name || me.name === USER);
  if (mayRule || (awaitsVotes(task) && silentReviewers(task).some(({ name }) => name === me.name))) {
    const wanted = mayRule ? "ruling" : "review";
    const id = `${wanted} ${task_id} ${task.review_round}`;
    return { id, kind: "review", text: `${named} needs your ${wanted}`, command: "crewline task verify", task_id };
  }
  if (assignee !== me.name || !awaitsAuthor(task)) return undefined;
  return { id: `task ${task_id} ${task.review_round}`, kind: "task", text: `${named} is yours`, task_id };
}

function troubleNeed(state: TeamState, member: Launched, held: HeldLocks): Need | undefined {
  const { name, run } = member;
  const status = statusOf(state, member, held);
  const limit = status === "paused" ? limitReached(state, run) : undefined;
  const reset = resetOf(usageLimitOf(state, run));
  const states: Record<string, string> = {
    failed: "has failed",
    login_required: "is not logged in",
    rate_limited: `is rate-limited${reset ? ` until ${toTheSecond(reset)}` : ""}`,
    paused: limit ? `is paused at ${limit}` : "is paused after a failed turn",
  };
  if (!states[status]) return undefined;
  const detail = limit ? undefined : (run.error ?? run.trouble?.detail);
  return {
    // Retries use no tokens, so the id changes only once the member has worked again.
    id: `${status} ${name} ${run.id} ${tokensOf(run.usage)}`,
    kind: "trouble",
    text: `${name} ${states[status]}${detail ? `: ${excerpt(detail, 200)}` : ""}`,
    command: limit ? `crewline init --set ${limit}=N` : `crewline logs ${name}`,
    member: name,
  };
}

/** Tasks that do not move though their holders were nudged or have gone, or else a whole team that cannot move. */
function stallNeeds(state: TeamState, held: HeldLocks, isExplained: boolean): Need[] {
  const stalls = state.stalls.noticed.flatMap(({ kind, task_id, member: name, count: times }): Need[] => {
    const [member, task] = [state.members.get(name), state.board.get(task_id)];
    const isGone = kind === "absence" && member && statusOf(state, member, held) === "offline";
    if (!task || !(isGone || (kind === "claim" && times >= NUDGES))) return [];
    const text = `${name} ${isGone ? "has disconnected and still holds" : "does not get on with"} ${task_id}`;
    return [{ id: `${kind} ${task_id} ${task.revision}`, kind: "stall", text, member: name, task_id }];
  });
  // Before anyone has started, open tasks are only a plan.
  const hasStarted = presentMembers(state).some((member) => isTeammate(member) && (member.run || member.seat));
  if (isExplained || stalls.length > 0 || !hasStarted || state.board.size === 0) return stalls;
  const why = whyStuck(state, held, USER);
  return why ? [{ id: `stuck ${state.runtime.progress}`, kind: "stall", text: `Nobody can go on: ${why}` }] : [];
}

function failingBranches({ landing }: TeamState): Need[] {
  const failing = landing.branches.filter((branch) => branch.failing === tipOf(branch));
  return failing.map(({ failing: tip, base_branch }) => ({
    id: `failing ${tip}`,
    kind: "trouble",
    text: `The check fails on the team's branch for ${base_branch}, even with no new change on it`,
    command: "crewline inbox",
  }));
}

/** While tasks are open more will land, so the merge can wait. */
function mergeNeeds(state: TeamState): Need[] {
  const delivery = deliveryOf(state);
  if (state.board.size > 0 || delivery.undelivered.length === 0 || delivery.pushed) return [];
  const id = `merge ${delivery.undelivered.at(-1)} ${state.runtime.progress}`;
  return [{ id, kind: "merge", text: undeliveredText(delivery), command: "crewline merge" }];
}

function mailNeeds(unread: readonly MailEvent[]): Need[] {
  const messages = unread.filter(({ type, quiet }) => type === "message.sent" && !quiet);
  const last = messages.at(-1);
  if (!last) return [];
  const text = `${count(messages.length, "unread message")} from ${listOf(unique(messages.map(({ actor }) => actor)), 5)}`;
  return [{ id: `mail ${last.seq}`, kind: "mail", text, command: "crewline inbox" }];
}

/** All that waits for `me`, with what holds up a teammate first. Only an operator answers for the team as a whole. */
export function needsOf(state: TeamState, me: Member, held: HeldLocks, unread: readonly MailEvent[]): Need[] {
  const tasks = state.board.active().flatMap((task) => taskNeed(task, me) ?? []);
  if (me.scope !== "operator") return [...tasks, ...mailNeeds(unread)];
  const requests = [...state.requests.values()].filter(({ kind, member }) => kind === "question" || member !== me.name);
  const troubles = launchedMembers(state).flatMap((member) => troubleNeed(state, member, held) ?? []);
  const needs = [...requests.map(requestNeed), ...troubles, ...failingBranches(state), ...tasks];
  return [...needs, ...stallNeeds(state, held, needs.length > 0), ...mergeNeeds(state), ...mailNeeds(unread)];
}
