// Making a worktree ready for a task. Each function returns what its member must be told.

import { basename } from "node:path";
import { resumableWork, tipOf } from "../../team/landing/lookup.ts";
import type { Catalogue } from "../../team/language/index.ts";
import { listOf } from "../../team/text.ts";
import { type Delta, replay } from "../commits.ts";
import { treeOf } from "../git.ts";
import { moveWorktree } from "../move.ts";
import { readRecord, type WorktreeRecord } from "../record.ts";
import { warmUpThere } from "../remote/near.ts";
import { warmUp } from "../warm/index.ts";
import type { Workplace } from "../worktree.ts";
import { followBase, openBranch } from "./branch.ts";
import { filesWith, OWN_MARKER, replayNamingSides } from "./conflicts.ts";
import {
  type Contents,
  hasLanded,
  peekContents,
  saveLeftOnBranch,
  saveLoose,
  saveUnlanded,
  unresolvedIn,
  withContents,
} from "./contents.ts";
import { type Site, workplaceIn } from "./site.ts";

type Work = Delta & { conflicts?: string[] };

/** Saves what a worktree holds of a task that its member no longer has. Its files stay, since it may be in mid-edit. */
export async function saveIfLeft(place: Site & Workplace): Promise<void> {
  const task_id = readRecord(place.project, place.owner)?.task_id;
  const isHeld = await place.team.read(({ state }) =>
    state.board.activeOf(place.owner.name).some(({ id }) => id === task_id),
  );
  if (!task_id || isHeld) return;
  await withContents(
    place,
    (record) => ({ includeHidden: true, include: record?.said?.paths }),
    (contents) => (contents.record.task_id === task_id ? saveUnlanded(place, contents) : undefined),
  );
}

/** The task's earlier holder may not have been between turns since it lost the task. */
async function collectFromOthers(place: Site & Workplace, task_id: string): Promise<void> {
  const serving = await place.team.peek(({ state }) => state.landing.serving);
  for (const { member } of serving.filter((each) => each.task_id === task_id && each.member !== place.owner.name)) {
    const other = await workplaceIn(place, member);
    if (!other) continue;
    await saveIfLeft({ ...place, ...other }).catch((error) => {
      // A host that is down may be why the task was moved. Its mirror has the work as it was last seen.
      if (!other.far) throw error;
      return saveIfLeft({ ...place, ...other, far: undefined });
    });
  }
}

/** The files for `work` on top of the tip. Work that is in conflict already stays on its base, so markers never nest. */
async function filesFor(
  place: Site,
  work: Work | undefined,
  tip: string,
  task_id: string | undefined,
): Promise<{ start: string; tree: string; conflicts: string[]; own: string }> {
  const { root } = place.project;
  if (!work) return { start: tip, tree: await treeOf(root, tip), conflicts: [], own: tip };
  const asItIs = async (): ReturnType<typeof filesFor> => {
    const tree = await treeOf(root, work.commit);
    return { start: work.base, tree, conflicts: work.conflicts ?? [], own: tree };
  };
  if (work.conflicts?.length) return asItIs();
  const merged = await replay(root, work, tip);
  if (merged.conflicts.length === 0) return { start: tip, ...merged, own: tip };
  if (!task_id) return asItIs();
  return { start: tip, ...(await replayNamingSides(place, work, tip, task_id, merged.conflicts)) };
}

/** Files that only the last task's .gitignore hid would pass for the next task's work. Returns what names them. */
function setAsideUncovered(place: Site & Workplace, tree: string, record: WorktreeRecord): Promise<string | undefined> {
  return peekContents(place, {}, async (contents) => {
    if (contents.commit === tree) return undefined;
    const saved = await saveLoose(place, contents);
    await moveWorktree(place, contents.snapshot, tree, record);
    return saved;
  });
}

/** Puts `work` on the tip in the worktree. The caller has its lock. */
export async function rewrite(
  place: Site & Workplace,
  contents: Contents,
  work: Work | undefined,
  tip: string,
  kept: Omit<WorktreeRecord, "start">,
  words: Catalogue,
): Promise<string[]> {
  const { start, tree, conflicts, own } = await filesFor(place, work, tip, kept.task_id);
  const marked = await filesWith(place.project.root, tree, OWN_MARKER, conflicts);
  const unmarked = conflicts.filter((path) => !marked.includes(path));
  // Naming a path settles the conflict that it had then, and not a later one.
  const said = kept.said && { ...kept.said, paths: kept.said.paths.filter((path) => !unmarked.includes(path)) };
  await saveLeftOnBranch(place, contents);
  const record = { ...kept, said, start, unmarked };
  const files = await moveWorktree(place, contents.snapshot, tree, record);
  const left = contents.record.task_id;
  const mayUncover =
    left !== undefined && left !== kept.task_id && files.some((file) => basename(file) === ".gitignore");
  const uncovered = mayUncover && (await setAsideUncovered(place, tree, record));
  return [
    !!uncovered && words.workSetAside(left, uncovered),
    files.length > 0 && words.filesRewritten(listOf(files, 30)),
    marked.length > 0 && words.markedConflicts(listOf(marked, 50)),
    unmarked.length > 0 && words.unmarkedConflicts(listOf(unmarked, 50), own.slice(0, 12)),
  ].filter((line) => line !== false);
}

/**
 * Brings a worktree to the team branch's tip, with the work of this task and of no other. Edits that were made for no
 * task stay, and so become part of this one.
 */
export async function syncWorktree(
  place: Site & Workplace,
  task_id?: string,
  isFirstLaunch = false,
): Promise<string[]> {
  const { team, project, worktree, owner } = place;
  await openBranch(place);
  const before = readRecord(project, owner);
  const isDone = before !== undefined && (await hasLanded(place, before));
  const isStarting = task_id !== undefined && (isDone || before?.task_id !== task_id);
  if (task_id) await collectFromOthers(place, task_id);
  const tip = tipOf(await (isStarting || isFirstLaunch ? followBase(place, task_id) : openBranch(place)));
  const isLeaving = (record: WorktreeRecord | undefined): boolean =>
    record?.task_id !== undefined && (isDone || record.task_id !== task_id || record.saved !== undefined);

  const news = await withContents(
    place,
    (record) => ({ includeHidden: isLeaving(record), include: record?.said?.paths }),
    async (contents) => {
      const { record } = contents;
      const words = await team.peek((view) => view.words);
      const setAside = isLeaving(record) ? await saveUnlanded(place, contents) : undefined;
      const isSame = record.task_id === task_id && !isLeaving(record);
      const saved = task_id && !isSame ? await team.read(({ state }) => resumableWork(state, task_id)) : undefined;
      const restored = saved?.repository === place.repository ? saved : undefined;
      const isStaying = !isLeaving(record) && !contents.isEmpty;
      // Two pieces of work cannot both be the start of one task.
      const displaced = isStaying && restored ? await saveLoose(place, contents) : undefined;
      const staying = isStaying ? { ...contents, conflicts: await unresolvedIn(place, contents) } : undefined;
      const kept = isSame ? { task_id, said: record.said } : { task_id };
      return [
        ...(setAside ? [words.workSetAside(record.task_id ?? "", setAside)] : []),
        ...(displaced ? [words.workSetAside(owner.name, displaced)] : []),
        ...(restored?.task_id ? [words.workRestored(restored.task_id, restored.member)] : []),
        ...(await rewrite(place, contents, restored ?? staying, tip, kept, words)),
      ];
    },
  );
  if (task_id) await (place.far ? warmUpThere(place, place.far) : warmUp(team, project, worktree, place.signal));
  return news;
}
