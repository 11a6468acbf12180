// What a worktree holds, as a change from where its work started, and how that is saved.

import { changeOf, landingQueue, tipOf } from "../../team/landing/lookup.ts";
import { knownTask } from "../../team/tasks/lookup.ts";
import { unique } from "../../team/text.ts";
import { changedFiles, type Delta, makeCommit } from "../commits.ts";
import { attempt, commitOf, contains, headOf, treeOf } from "../git.ts";
import { moveWorktree } from "../move.ts";
import { readRecord, type WorktreeRecord, writeRecord } from "../record.ts";
import { pull } from "../remote/near.ts";
import { type Snapshot, type SnapshotOptions, withSnapshot } from "../snapshot.ts";
import { branchOf, type Workplace, withWorktreeLock } from "../worktree.ts";
import { filesWith, OWN_MARKER } from "./conflicts.ts";
import { save } from "./save.ts";
import { currentBranch, type Site } from "./site.ts";

export interface Contents extends Delta {
  /** The snapshot's tree. */
  commit: string;
  head: string;
  isEmpty: boolean;
  snapshot: Snapshot;
  record: WorktreeRecord;
}

/** Completes a rewrite that was killed. Whatever was edited in the half-written files is saved first. */
function finishMove(place: Site & Workplace, { moving, ...record }: WorktreeRecord): Promise<unknown> | undefined {
  if (!moving) return undefined;
  const { root } = place.project;
  return withSnapshot(place, { includeHidden: true }, async (snapshot) => {
    const differFrom = (base: string): Promise<string[]> => changedFiles(root, { base, commit: snapshot.tree });
    const [old, fresh] = [await differFrom(moving.from), new Set(await differFrom(moving.to))];
    if (old.some((path) => fresh.has(path))) {
      const conflicts = await filesWith(root, snapshot.tree, OWN_MARKER, old);
      const work = { task_id: record.task_id, base: record.start, commit: snapshot.tree, resumable: false };
      await save(place, { ...work, conflicts: conflicts.length > 0 ? conflicts : undefined });
    }
    await moveWorktree(place, snapshot, moving.to, record);
  });
}

/** Looks at a worktree without its lock, as for showing its work so far. A mirror is taken as it is. */
export async function peekContents<T>(
  place: Site & Workplace,
  options: SnapshotOptions,
  use: (contents: Contents) => T | Promise<T>,
): Promise<T> {
  const { project, worktree, owner } = place;
  const tip = tipOf(await currentBranch(place));
  const record = readRecord(project, owner) ?? { start: tip };
  return withSnapshot(place, options, async (snapshot) => {
    const head = (await headOf(worktree.root)).commit;
    // Against the start alone, an author who had switched to an older commit would undo the work that landed since.
    const shared =
      head === record.start ? undefined : await attempt(project.root, ["merge-base", head, record.start, tip]);
    const base = shared?.stdout.trim() || record.start;
    const isEmpty = snapshot.tree === (await treeOf(project.root, base));
    return use({ base, commit: snapshot.tree, head, isEmpty, snapshot, record });
  });
}

/** Looks at a worktree, and keeps other Crewline processes from it until `use` is done. */
export function withContents<T>(
  place: Site & Workplace,
  options: (record: WorktreeRecord | undefined) => SnapshotOptions,
  use: (contents: Contents) => T | Promise<T>,
): Promise<T> {
  return withWorktreeLock(place, async () => {
    const record = readRecord(place.project, place.owner);
    const { far } = place;
    const leftOut = far && (await pull({ ...place, far }, options(record).include));
    if (record) await finishMove(place, record);
    return peekContents(place, options(record), (contents) =>
      use({ ...contents, snapshot: { ...contents.snapshot, ...leftOut } }),
    );
  });
}

/** The conflicts that Crewline left in the files, and that have not been dealt with. */
export async function unresolvedIn({ project }: Site, contents: Contents): Promise<string[]> {
  const suspects = await changedFiles(project.root, contents, `-G${OWN_MARKER}`);
  const marked = await filesWith(project.root, contents.commit, OWN_MARKER, suspects);
  return unique([...marked, ...(contents.record.unmarked ?? [])]);
}

/** Whether the worktree's task was completed with what it handed in. It may have been reopened since. */
export async function hasLanded(
  { team, owner }: Site & Workplace,
  { task_id, handedIn }: WorktreeRecord,
): Promise<boolean> {
  const served = await team.peek(({ state }) => state.landing.serving.find(({ member }) => member === owner.name));
  return handedIn !== undefined && served?.task_id === task_id && served?.hasLanded === true;
}

/** Commits on the worktree's own branch that its owner has switched away from. */
export async function leftOnBranch(
  { project, owner }: Workplace,
  { head, record }: Contents,
): Promise<string | undefined> {
  const own = await commitOf(project.root, `refs/heads/${branchOf(owner)}`);
  return !own || own === head || own === record.start || (await contains(project.root, head, own)) ? undefined : own;
}

export async function saveLeftOnBranch(place: Site & Workplace, contents: Contents): Promise<void> {
  const commit = await leftOnBranch(place, contents);
  const { task_id, start: base } = contents.record;
  if (commit) await save(place, { task_id, base, commit, resumable: false });
}

/** Saves what a worktree holds of a task that it no longer serves. Returns what names it, unless there is nothing new. */
export async function saveUnlanded(place: Site & Workplace, contents: Contents): Promise<string | undefined> {
  const { team, project, owner } = place;
  const { record, commit, isEmpty } = contents;
  const { task_id, handedIn, saved } = record;
  if (!task_id || commit === saved) return undefined;
  // A change in the queue is safe there: it lands, or is saved.
  const isQueued = await team.read(({ state }) =>
    landingQueue(state).some((each) => each.task_id === task_id && each.member === owner.name),
  );
  const landed = handedIn !== undefined && (isQueued || (await hasLanded(place, record)));
  if (landed ? commit === handedIn : isEmpty) return undefined;
  const base = landed
    ? await makeCommit(project.root, handedIn, contents.base, `${task_id} as it landed`)
    : contents.base;
  const conflicts = await unresolvedIn(place, contents);
  // Once the task has gone on elsewhere, late edits here must not replace what was done there.
  const resumable = await team.read((view) => {
    const lastHolder = view.state.landing.serving.findLast((each) => each.task_id === task_id)?.member;
    const isElsewhere = lastHolder !== undefined && lastHolder !== owner.name;
    return !landed && !isElsewhere && !changeOf(view.state, task_id) && knownTask(view, task_id).status !== "completed";
  });
  const name = await save(place, {
    task_id,
    base,
    commit,
    conflicts: conflicts.length > 0 ? conflicts : undefined,
    resumable,
  });
  writeRecord(project, owner, { ...record, saved: commit });
  return name;
}

/** Saves edits that were made for no task. */
export function saveLoose(place: Site & Workplace, { base, commit }: Contents): Promise<string> {
  return save(place, { base, commit, resumable: false });
}
