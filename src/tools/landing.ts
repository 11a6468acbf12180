// What the task tools do about worktrees. Git's side loads only when a team has them.
import { isThisHost } from "../supervisor/home.ts";
import { branchIn, changeOf, landingQueue } from "../team/landing/lookup.ts";
import type { TeamBranch } from "../team/landing/state.ts";
import type { TeamState } from "../team/state.ts";
import type { Outcome } from "../team/tasks/finish.ts";
import { knownTask } from "../team/tasks/lookup.ts";
import { reviews, type Task } from "../team/tasks/task.ts";
import type { Session } from "./session.ts";
import type { Call } from "./tool.ts";

function branchToAwait(state: TeamState, id: string | undefined): TeamBranch | undefined {
  const change = landingQueue(state).find(({ task_id }) => task_id === (id ?? task_id));
  return change && branchIn(state, change.repository);
}

/** Waits until this task, or with no id every task, has left the landing queue, or until the caller would give up. */
export async function awaitLanding(call: Call, id?: string): Promise<void> {
  const { team, mayAct } = call.session;
  if (!(await team.peek(({ state }) => branchToAwait(state, id)))) return;
  const signal = call.patience();
  await team.until(async () => {
    const branch = await team.read(({ state }) => branchToAwait(state, id));
    if (!branch) return true;
    if (!mayAct || !isThisHost(team, branch)) return undefined;
    await (await import("../worktrees/landing/queue.ts")).runQueueIfUnattended(team, branch, signal);
    return undefined;
  }, signal);
}

/** An outcome as it is once its task has landed or come back. */
export async function outcomeOnceLanded(call: Call, outcome: Outcome): Promise<Outcome> {
  const { id, status } = outcome.task;
  if (status !== "landing") return outcome;
  await awaitLanding(call, id);
  return call.session.team.peek((view) => {
    const ready = view.state.board.dependentsOf(id).filter((each) => each.status === "pending");
    return { task: knownTask(view, id), unblocked: ready.map((each) => each.id) };
  });
}

/** The change under review, as text. A reviewer also gets a copy to run, and its vote is then for this very commit. */
export async function changeUnderReview(session: Session, task: Task): Promise<string | undefined> {
  const { team, identity } = session;
  const change = await team.peek(
    ({ state }) => changeOf(state, task.id) ?? state.landing.oldHandIns.find(({ task_id }) => task_id === task.id),
  );
  if (task.status !== "in_review" || !change) return undefined;
  session.reviewing.set(task.id, change.commit);
  const { reviewText } = await import("../worktrees/landing/review.ts");
  return reviewText(team, task.id, session.mayAct && reviews(task, identity.name) ? identity.name : undefined);
}
