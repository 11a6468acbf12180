// Scopes are often missing or wrong, so the files that a worktree has really changed count too.
import type { Draft } from "../draft.ts";
import { isIsolated } from "../landing/lookup.ts";
import { notify } from "../mail/rules.ts";
import type { Launched } from "../runs/state.ts";
import { launchedMembers } from "../runs/state.ts";
import type { TeamState } from "../state.ts";
import { isActive, type Task } from "../tasks/task.ts";
import { listOf } from "../text.ts";
import type { Edits } from "./state.ts";

/** A change of more files than this is known by its first ones. */
export const PATHS_KEPT = 200;

export function editsOf({ schedule }: TeamState, id: string): Edits | undefined {
  return schedule.edits.find(({ task_id }) => task_id === id);
}

/** The worktrees that may be changing now. With one task left, there is nothing to learn from them. */
export function worktreesAtWork(state: TeamState, host: string): { member: Launched; task: Task }[] {
  const { board, landing } = state;
  if (board.size < 2) return [];
  return launchedMembers(state)
    .filter((member) => isIsolated(member) && member.run.turn && member.run.host === host)
    .flatMap((member) => board.activeOf(member.name).map((task) => ({ member, task })))
    .filter(({ task }) => task.status === "in_progress" && landing.started.includes(task.id));
}

export function recordEdits(draft: Draft, { id, assignee }: Task, paths: string[]): void {
  const task = draft.state.board.get(id);
  if (task?.status !== "in_progress" || task.assignee !== assignee) return;
  draft.emit({ type: "edits.seen", task_id: id, paths });
}

/** The other tasks that have changed some of this one's files, and have not been found to clash with it. */
export function suspectsFor(state: TeamState, id: string): { other: string; paths: string[] }[] {
  const { paths: own = [], clashes = [] } = editsOf(state, id) ?? {};
  return state.schedule.edits
    .filter(({ task_id }) => task_id !== id && !clashes.some(({ other }) => other === task_id))
    .map(({ task_id, paths }) => ({ other: task_id, paths: paths.filter((path) => own.includes(path)) }))
    .filter(({ paths }) => paths.length > 0);
}

/** News for an author that is at work. It starts no turn. */
function tellAuthor(draft: Draft, task: Task, kind: string, content: string): void {
  const quiet = !draft.state.members.get(task.assignee ?? "")?.run?.turn;
  if (task.status === "in_progress") notify(draft, [task.assignee], { kind, task_id: task.id, content, quiet });
}

/** Tells both authors, once, that their changes touch the same lines. */
export function reportClash(draft: Draft, id: string, other: string, paths: string[]): void {
  const { state, words } = draft;
  const [ours, theirs] = [state.board.get(id), state.board.get(other)];
  if (!ours || !theirs || !isActive(ours) || !suspectsFor(state, id).some((each) => each.other === other)) return;
  draft.emit({ type: "edits.clashed", task_id: id, other, paths });
  tellAuthor(draft, ours, "edits-clash", words.editsClash(theirs, listOf(paths)));
  tellAuthor(draft, theirs, "edits-clash", words.editsClash(ours, listOf(paths)));
}

/** Tells those whose changes clash with one that has just landed what it did. */
export function reportLanded(draft: Draft, landed: Task, commit: string): void {
  for (const { other, paths } of editsOf(draft.state, landed.id)?.clashes ?? []) {
    const task = draft.state.board.get(other);
    if (task)
      tellAuthor(draft, task, "clash-landed", draft.words.clashLanded(landed, listOf(paths), commit.slice(0, 12)));
  }
}
