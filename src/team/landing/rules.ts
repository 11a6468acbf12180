import type { Draft } from "../draft.ts";
import { notify } from "../mail/rules.ts";
import { Refusal } from "../refusal.ts";
import { findMember } from "../roster/lookup.ts";
import { LEAD, USER } from "../roster/state.ts";
import { reportLanded } from "../schedule/edits.ts";
import { createTasks } from "../tasks/create.ts";
import { cancel, finish, type Outcome } from "../tasks/finish.ts";
import { changeTask, knownTask } from "../tasks/lookup.ts";
import type { Task } from "../tasks/task.ts";
import { branchIn, changeOf, isIsolated, landingQueue, tipOf } from "./lookup.ts";
import type { Change, SavedWork, TeamBranch } from "./state.ts";

/** For a task that is past its check and its review. A change must still land; other work is done. */
export function accept(draft: Draft, task: Task, note: string): Outcome {
  if (!changeOf(draft.state, task.id)) return finish(draft, task, note);
  return { task: changeTask(draft, task, { type: "task.accepted", note }), unblocked: [] };
}

/** A change, and the commit that it became on the team branch. One that changes nothing there has none. */
export interface Replayed {
  change: Change;
  commit?: string;
  flaky?: true;
}

/** Whether these very changes still wait to land on this tip. A task can be cancelled while its check runs. */
export function areStillLanding({ state }: Draft, tip: string, changes: readonly Change[]): boolean {
  const queue = landingQueue(state);
  return changes.every(({ task_id, commit, repository }) => {
    const branch = branchIn(state, repository);
    return branch && tipOf(branch) === tip && queue.some((each) => each.task_id === task_id && each.commit === commit);
  });
}

export function advanceBranch(draft: Draft, { change, commit, flaky }: Replayed): void {
  const { task_id, member, repository, insisted } = change;
  if (commit) draft.emit({ type: "change.landed", task_id, member, repository, commit, insisted, flaky });
  if (!flaky) return;
  notify(draft, [LEAD, USER], { kind: "check-flaky", task_id, content: draft.words.checkFlaky(task_id), quiet: true });
}

/** The branch moves and the task completes in one transaction, so a change lands once whatever is killed. */
export function land(draft: Draft, replayed: Replayed): void {
  advanceBranch(draft, replayed);
  const task = knownTask(draft, replayed.change.task_id);
  if (replayed.commit) reportLanded(draft, task, replayed.commit);
  finish(draft, task, task.note);
}

/** Returns a change that cannot land to its author or, if that has left or gone on to another task, to the board. */
export function sendBack(draft: Draft, { task_id }: Change, feedback: string): void {
  const task = changeTask(draft, knownTask(draft, task_id), { type: "task.returned", feedback });
  const author = draft.state.members.get(task.assignee ?? "");
  const { board, landing } = draft.state;
  const isAnother = (id: string): boolean => id !== task_id;
  const served = landing.serving.filter(({ member }) => member === task.assignee).map((each) => each.task_id);
  const hasGoneOn = [...served, ...board.activeOf(task.assignee ?? "").map(({ id }) => id)].some(isAnother);
  if (!isIsolated(author) || author?.left || hasGoneOn) changeTask(draft, task, { type: "task.released" });
  else notify(draft, [task.assignee], { kind: "task-revision", task_id, content: draft.words.notLanded(task) });
}

/** Changes a team branch. A task for reconciling it that is no longer needed is cancelled. */
export function updateBranch(draft: Draft, repository: string, update: Partial<TeamBranch>): TeamBranch {
  const before = branchIn(draft.state, repository);
  if (!before) throw new Error(`There is no team branch in repository ${repository}`);
  const { branch } = draft.emit({ type: "branch.set", branch: { ...before, ...update } });
  const obsolete = branch.reconciling ? undefined : draft.state.board.get(before.reconciling?.task_id ?? "");
  if (obsolete) cancel(draft, obsolete);
  return branch;
}

/** Tells the lead and the person, once for each tip, that the check fails with no change on top. */
export function reportFailingTip(draft: Draft, repository: string, tip: string, output: string): void {
  if (branchIn(draft.state, repository)?.failing === tip) return;
  updateBranch(draft, repository, { failing: tip });
  notify(draft, [LEAD, USER], { kind: "check-failing", content: draft.words.tipFailsNotice(output) });
}

/** Adds a task whose first holder starts from work that exists already. */
export function createTaskFrom(
  draft: Draft,
  spec: { title: string; content: string },
  work: Pick<SavedWork, "member" | "repository" | "base" | "commit">,
): Task {
  const [task] = createTasks(draft, findMember(draft.state, USER), [spec]) as [Task];
  const { member, repository, base, commit } = work;
  draft.emit({ type: "work.saved", task_id: task.id, member, repository, base, commit, resumable: true });
  return task;
}

/** Adds a task for a change that is made already, and puts it in the queue. */
export function queueChange(
  draft: Draft,
  spec: { title: string; content: string },
  change: Pick<Change, "repository" | "base" | "commit" | "check">,
): Task {
  const me = findMember(draft.state, draft.actor);
  const [created] = createTasks(draft, me, [spec]) as [Task];
  const task = changeTask(draft, created, { type: "task.claimed", assignee: me.name, status: "in_progress" });
  draft.emit({ type: "change.handed_in", task_id: task.id, member: me.name, ...change });
  return accept(draft, task, "").task;
}

export function freeWorktree(draft: Draft, member: string): void {
  if (draft.state.landing.serving.some((each) => each.member === member))
    draft.emit({ type: "worktree.freed", member });
}

/** Whoever got a change into the queue, by completing it or by the last vote, waits in that call until it has landed. */
function awaitedBy(draft: Draft, id: string): string | null {
  const { assignee, votes } = knownTask(draft, id);
  return votes.at(-1)?.reviewer ?? assignee;
}

/** A worktree is never rewritten in mid-turn, so a member that is handed a task then must ask for it to be. */
export function settleLanding(draft: Draft): void {
  for (const event of [...draft.events]) {
    const isHandedOver =
      event.type === "task.claimed" || (event.type === "task.assigned" && event.status !== undefined);
    if (!isHandedOver || event.assignee === draft.actor) continue;
    const member = draft.state.members.get(event.assignee);
    if (!isIsolated(member) || !member?.run?.turn) continue;
    // A call that was waiting for this landing gets the worktree ready before it returns.
    const isWaiting = draft.events.some(
      (each) => each.type === "task.completed" && awaitedBy(draft, each.task_id) === member.name,
    );
    if (isWaiting) continue;
    const { task_id } = event;
    notify(draft, [member.name], {
      kind: "task-base",
      task_id,
      content: draft.words.claimToStart(task_id),
      quiet: true,
    });
  }
}

/** `seen` is the commit, or the start of it, that a voter looked at. */
export function refuseStaleVote({ state }: Draft, id: string, seen: string | undefined): void {
  const commit = changeOf(state, id)?.commit;
  if (!commit || !seen || commit.startsWith(seen)) return;
  const cause = `The change for ${id} is now ${commit.slice(0, 12)}, not ${seen.slice(0, 12)}.`;
  throw new Refusal("TASK_STALE_REVISION", cause, "Read the task again, then vote.");
}
