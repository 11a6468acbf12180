import type { Draft } from "../draft.ts";
import { branchesToLand } from "../landing/lookup.ts";
import { activityOf, isUnderWay, isWorthWaitingFor } from "../roster/activity.ts";
import { presentMembers } from "../roster/lookup.ts";
import { type HeldLocks, statusOf } from "../roster/presence.ts";
import { type Member, SYSTEM, USER } from "../roster/state.ts";
import { launchedMembers } from "../runs/state.ts";
import { isBarred, limitReached } from "../runs/status.ts";
import type { TeamState } from "../state.ts";
import { isFree } from "../tasks/guards.ts";
import { claimable } from "../tasks/start.ts";
import { awaitsAuthor, silentReviewers, type Task } from "../tasks/task.ts";
import { excerpt, listOf } from "../text.ts";
import { awaitsNudge, votesOwed } from "./timers.ts";

/** Every task is finished, and no launched member is still at work. Without `held`, supervisors are taken to live. */
export function isComplete(state: TeamState, held?: HeldLocks): boolean {
  const { size, finishedCount } = state.board;
  if (size > 0 || finishedCount === 0) return false;
  return !presentMembers(state).some((member) => isUnderWay(activityOf(state, member, held)));
}

export function announceCompletion(draft: Draft, held?: HeldLocks): void {
  if (!draft.state.stalls.completed && isComplete(draft.state, held)) draft.emit({ type: "team.completed" }, SYSTEM);
}

function owesWork(state: TeamState, member: Member): boolean {
  return state.board.activeOf(member.name).some(awaitsAuthor) || votesOwed(state, member).length > 0;
}

/** Whether the work can go on through this member, with no answer from anyone else. */
function canMove(state: TeamState, member: Member, held: HeldLocks): boolean {
  if (member.run) {
    const activity = activityOf(state, member, held);
    return activity === "busy" || activity === "limited" || (activity === "idle" && awaitsNudge(state, member));
  }
  if (member.name === USER) return owesWork(state, member);
  const isOperator = member.scope === "operator";
  if (statusOf(state, member, held) === "online") return isOperator || isWorthWaitingFor(state, member, held);
  // A person, or a script on the CLI, has no lasting process to look for.
  if (!member.human) return !member.seat && owesWork(state, member);
  const [ready] = isFree(state, member.name) ? claimable(state, member) : [];
  return isOperator || ready !== undefined || owesWork(state, member);
}

function describeMember(state: TeamState, name: string, held: HeldLocks): string {
  const member = state.members.get(name);
  if (!member) return `${name} (not in the team)`;
  const { run } = member;
  const detail = run && (run.error ?? run.trouble?.detail ?? limitReached(state, run));
  return `${name} (${statusOf(state, member, held)}${detail ? `: ${excerpt(detail, 200)}` : ""})`;
}

function obstacleOf(state: TeamState, task: Task, held: HeldLocks): string {
  if (task.escalated) return `${task.id} needs a ruling on its review (crewline task verify)`;
  if (task.status === "landing") return `${task.id} lands once the team is resumed, or at the next merge`;
  const names =
    task.status === "in_review" ? silentReviewers(task).map(({ name }) => name) : [task.assignee ?? []].flat();
  if (names.length === 0) return `nobody takes ${task.id}`;
  return `${task.id} waits for ${listOf(names.map((name) => describeMember(state, name, held)))}`;
}

/** Why nothing will happen unless the one who waits steps in, or undefined while someone can still move. */
export function whyStuck(state: TeamState, held: HeldLocks, waiter: string): string | undefined {
  if (branchesToLand(state).length > 0) return undefined;
  const others = presentMembers(state).filter(({ name }) => name !== waiter || name === USER);
  if (others.some((member) => canMove(state, member, held))) return undefined;
  const requests = [...state.requests.values()];
  const unblocked = [...state.board.active(), ...state.board.all().filter(({ status }) => status === "pending")];
  const obstacles = [
    ...requests.map(({ id, member, kind }) => `${member}'s ${kind} needs an answer (crewline approve ${id})`),
    ...unblocked
      .filter(({ id }) => !requests.some(({ task_id }) => task_id === id))
      .map((task) => obstacleOf(state, task, held)),
  ];
  // Work that nobody takes is best explained by what became of those who should have.
  const down = launchedMembers(state).filter(
    ({ name, run }) => isBarred(state, run) && state.board.activeOf(name).length === 0,
  );
  const reasons = obstacles.length > 0 ? listOf(obstacles, 5) : "there are no tasks";
  if (state.runtime.isStopped) return `${reasons}; the team is stopped, and any new work or crewline up resumes it`;
  return down.length > 0
    ? `${reasons}; out of action: ${listOf(
        down.map(({ name }) => describeMember(state, name, held)),
        5,
      )}`
    : reasons;
}
