import { isIsolated } from "../team/landing/lookup.ts";
import type { Handover } from "../team/landing/state.ts";
import { completable } from "../team/tasks/complete.ts";
import type { Task } from "../team/tasks/task.ts";
import type { Session } from "./session.ts";

// What the task tools do for a teammate that has a worktree.

/** Commits the work on the task that the caller is about to complete. */
export async function commitWork(
  session: Session,
  id: string | undefined,
  note: string,
): Promise<Handover | undefined> {
  if (!(await session.peek((_view, me) => isIsolated(me)))) return undefined;
  const { author, task } = await session.read((view, me) => ({ author: me, task: completable(view, me, id) }));
  session.requireHost("commit a worktree");
  const { handIn } = await import("../worktrees/hand-in.ts");
  return handIn(session.team, author, task, note);
}

/** The change under review, as text, so that no sandbox stands between it and a reviewer. */
export async function changeUnderReview(session: Session, task: Task): Promise<string | undefined> {
  if (task.status !== "in_review") return undefined;
  const { handover, run, words } = await session.peek(({ state, words }) => ({
    handover: state.work.handedIn.find(({ task_id }) => task_id === task.id),
    run: state.members.get(task.assignee ?? "")?.run,
    words,
  }));
  if (!handover || !run) return undefined;
  const { diffFor } = await import("../worktrees/hand-in.ts");
  const diff = session.mayAct ? await diffFor(run.project, handover) : `git diff ${handover.base} ${handover.commit}`;
  return words.workDiff(handover.member, run.cwd, diff);
}
