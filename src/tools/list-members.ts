import * as z from "zod";
import { countUnread } from "../journal/mailbox.ts";
import { heldLocks } from "../journal/presence.ts";
import { tasksInHand } from "../team/landing/lookup.ts";
import { hasUnread } from "../team/mail/state.ts";
import { isTeammate } from "../team/roster/lookup.ts";
import { type HeldLocks, type MemberStatus, statusOf } from "../team/roster/presence.ts";
import { LEAD, type Member, type Scope, USER } from "../team/roster/state.ts";
import { type RunView, runView } from "../team/runs/status.ts";
import { offeredTo } from "../team/schedule/offers.ts";
import type { Settings } from "../team/settings.ts";
import type { TeamState } from "../team/state.ts";
import { claimable } from "../team/tasks/start.ts";
import { silentReviewers, type Task } from "../team/tasks/task.ts";
import { excerpt, listOf } from "../team/text.ts";
import type { Session } from "./session.ts";
import { taskLine } from "./task-text.ts";
import { defineTool } from "./tool.ts";

export interface MemberView extends Partial<RunView> {
  name: string;
  role: "lead" | "user" | "teammate";
  scope: Scope;
  status: MemberStatus;
  human: boolean;
  description: string;
  /** Ids of the tasks it holds. */
  tasks: string[];
  unread: number;
}

/** A call's arguments can be as private as mail, so only operators see them. */
function withoutArguments(activity: string): string | undefined {
  return activity.startsWith("$ ") ? "a shell command" : /^[\w-]+(?= \{|: )/.exec(activity)?.[0];
}

export function memberView(state: TeamState, me: Member, member: Member, held: HeldLocks, unread = 0): MemberView {
  const { name, scope, human, description, run } = member;
  const role = isTeammate(member) ? "teammate" : name === LEAD ? LEAD : USER;
  const status = statusOf(state, member, held);
  const tasks = state.board.activeOf(name).map(({ id }) => id);
  const launched = run && runView(run, status);
  if (launched?.activity && me.scope !== "operator") launched.activity = withoutArguments(launched.activity);
  return { name, role, scope, status, human, description, tasks, unread, ...launched };
}

function nextStep(state: TeamState, me: Member): string {
  const active = state.board.active();
  const isOperator = me.scope === "operator";
  const request = [...state.requests.values()].find(({ kind, member }) => kind !== "question" && member !== me.name);
  if (isOperator && request)
    return `answer ${request.member}'s ${request.kind} with approve(request_id=${request.id}).`;
  const awaitsMe = (task: Task): boolean =>
    task.escalated ? isOperator : silentReviewers(task).some(({ name }) => name === me.name);
  const review = active.find((task) => task.status === "in_review" && awaitsMe(task));
  if (review) return `review ${review.id} and call verify_task.`;
  const [mine] = tasksInHand(state, me.name);
  if (mine?.status === "in_progress") return `finish ${mine.id}, then claim_task(status=completed).`;
  if (mine?.status === "planning" && !mine.plan) return `plan ${mine.id} with submit_plan.`;
  const [ready] = mine ? [] : me.name === USER ? claimable(state, me) : offeredTo(state, me);
  if (ready) return `${ready.id} is ready: claim_task${isOperator ? ", or leave it to a teammate" : ""}.`;
  if (isOperator && state.board.size === 0) return "plan the work with create_task.";
  return me.run ? "end your turn." : "wait_for_change.";
}

/** What a lead must know to plan. */
interface PlanningFacts {
  check_command: string;
  workers: Pick<Settings["workers"], "kinds" | "max">;
  /** Absent where this caller cannot launch teammates. */
  installed?: string[];
}

async function planningFacts(session: Session): Promise<PlanningFacts> {
  const settings = await session.peek(({ state }) => state.settings);
  const { installedKinds } = await import("../agents/installed.ts");
  const installed = session.mayAct ? await installedKinds(settings, session.cwd) : undefined;
  return { check_command: settings.check_command, workers: settings.workers, installed };
}

function planningLines({ check_command, workers: { kinds, max }, installed }: PlanningFacts): string[] {
  return [
    check_command ? `Each task must pass the check: ${excerpt(check_command, 300)}` : "No check command is set.",
    ...(kinds.length > 0 ? [`Workers: up to ${max} of ${listOf(kinds)} are launched as tasks become ready.`] : []),
    ...(installed ? [`CLIs installed: ${listOf(installed) || "none"}.`] : []),
  ];
}

function memberLine(member: MemberView): string {
  const { name, status, human, cli, model, tasks, activity, error, description } = member;
  if (name === USER) return `${name}: the person`;
  const facts = [
    human ? "a person" : status,
    cli,
    model,
    tasks.length > 0 && `holds ${listOf(tasks, 5)}`,
    activity,
    error,
  ];
  return `${name}: ${excerpt(facts.filter(Boolean).join(", "), 300)}${description && ` (${excerpt(description, 200)})`}`;
}

export const listMembers = defineTool({
  name: "list_members",
  description: "Start here: who you are, the roster, your tasks and what to do next.",
  input: z.strictObject({}),
  scope: "member",
  effect: "reads",
  async run({ session }) {
    const held = await heldLocks(session.team);
    const withMail = await session.peek(({ state }) => [...state.members.values()].filter(hasUnread));
    const unread = new Map<string, number>();
    for (const member of withMail) unread.set(member.name, await countUnread(session.team, member));
    const means = session.identity.name === LEAD ? await planningFacts(session) : undefined;
    return session.peek(({ state }, me) => ({
      team: session.team.name,
      you: me.name,
      scope: me.scope,
      members: [...state.members.values()].map((member) =>
        memberView(state, me, member, held, unread.get(member.name)),
      ),
      tasks: [...state.board.activeOf(me.name), ...state.board.reservedFor(me.name)],
      next: nextStep(state, me),
      means,
    }));
  },
  text({ team, you, scope, members, tasks, next, means }) {
    const gone = members.filter(({ status }) => status === "shut_down").map(({ name }) => name);
    return [
      `You are ${you} (${scope}) in team ${team}. Next: ${next}`,
      ...tasks.slice(0, 10).map((task) => `Yours: ${taskLine(task)}`),
      ...members.filter(({ name }) => name !== you && !gone.includes(name)).map(memberLine),
      ...(gone.length > 0 ? [`Shut down: ${listOf(gone)}`] : []),
      ...(means ? planningLines(means) : []),
    ].join("\n");
  },
});
