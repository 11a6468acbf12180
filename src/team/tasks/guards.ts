import { isIsolated } from "../landing/lookup.ts";
import { Refusal } from "../refusal.ts";
import { presentMember } from "../roster/lookup.ts";
import { LEAD, type Member, USER } from "../roster/state.ts";
import type { TeamState } from "../state.ts";
import { listOf } from "../text.ts";
import { isActive, isOpen, type Reviewer, type Task } from "./task.ts";

export function requireRoom(state: TeamState, added: number): void {
  const total = state.board.size + added;
  if (total <= state.settings.max_tasks) return;
  throw new Refusal(
    "TASK_LIMIT",
    `That would make ${total} open tasks; the limit is ${state.settings.max_tasks}.`,
    "Finish or cancel some, or raise it: crewline init --set max_tasks=N",
  );
}

/** A worktree serves one task at a time. */
function tasksAtOnce({ members, settings }: TeamState, member: string): number {
  return isIsolated(members.get(member)) ? 1 : settings.max_active_tasks;
}

export function isFree(state: TeamState, member: string): boolean {
  return state.board.activeOf(member).length < tasksAtOnce(state, member);
}

export function requireFree(state: TeamState, member: string): void {
  if (isFree(state, member)) return;
  const held = state.board.activeOf(member).map((task) => `${task.id} (${task.status})`);
  throw new Refusal(
    "MEMBER_BUSY",
    `${member} already holds ${listOf(held)}; the limit is ${tasksAtOnce(state, member)} active.`,
    "That must be completed or released first.",
  );
}

/** The member named, if it can be the author of a task with these reviewers. */
export function eligibleAuthor(state: TeamState, name: string, reviewers: readonly Reviewer[]): Member {
  const member = presentMember(state, name);
  refuseOwnReview(member.name, reviewers);
  return member;
}

export function refuseOwnReview(author: string | null, reviewers: readonly Reviewer[]): void {
  if (!reviewers.some(({ name }) => name === author)) return;
  throw new Refusal("TASK_UNAUTHORIZED", `${author} reviews this task, so cannot do it.`, "Someone else must.");
}

export function requireMayChange(state: TeamState, me: Member, task: Task): void {
  const holder = state.members.get(task.assignee ?? "");
  if (holder?.name === me.name) return;
  if (me.scope === "operator") {
    if (!holder?.human || holder.left || me.human || !isActive(task)) return;
    throw new Refusal("TASK_UNAUTHORIZED", `${holder.name}, a person, is working on ${task.id}.`, "Send them mail.");
  }
  if (task.created_by === me.name && (!holder || !isOpen(task))) return;
  const cause = holder ? `${task.id} belongs to ${holder.name}.` : `${task.id} was made by ${task.created_by}.`;
  throw new Refusal("TASK_UNAUTHORIZED", cause, "Ask them or the lead to change it.");
}

/** Who decides on a member's plans and hears of its troubles. */
export function superiorOf(member: string | null): string {
  return member === LEAD ? USER : LEAD;
}

export function requireHolder(me: Member, task: Task): void {
  if (task.assignee === me.name) return;
  if (task.assignee === null) throw new Refusal("TASK_UNAUTHORIZED", `Nobody holds ${task.id}.`, "Claim it first.");
  throw new Refusal("TASK_UNAUTHORIZED", `${task.id} belongs to ${task.assignee}.`, "Leave it to them.");
}
