// The team branch's undelivered commits, and how they are put on another commit.
import { tipOf } from "../../team/landing/lookup.ts";
import type { Landed, TeamBranch } from "../../team/landing/state.ts";
import { changedFiles, changesNothing, filesOfEach, makeCommit, mergeTrees, messagesOf } from "../commits.ts";
import { git, treeOf } from "../git.ts";

export type Line = Pick<TeamBranch, "base" | "undelivered">;

/** The line without its first `count` entries. */
export function lineAfter({ base, undelivered }: Line, count: number): Line {
  return { base: tipOf({ base, undelivered: undelivered.slice(0, count) }), undelivered: undelivered.slice(count) };
}

/** Whether `onto` has the line's first `count` entries, having been merged with them or squashed from them. */
async function hasFirst(cwd: string, line: Line, count: number, onto: string): Promise<boolean> {
  return count === 0 || changesNothing(cwd, { base: line.base, commit: lineAfter(line, count).base }, onto);
}

/** For each entry, whether `onto` has changed each of its files too. */
async function sharedFiles(cwd: string, { base, undelivered }: Line, onto: string): Promise<boolean[][]> {
  const commits = undelivered.map(({ commit }) => commit);
  const [theirs, own] = await Promise.all([changedFiles(cwd, { base, commit: onto }), filesOfEach(cwd, commits)]);
  const changed = new Set(theirs);
  return own.map((files) => files.map((file) => changed.has(file)));
}

/** Entries that come out empty are left out. Several can share one commit, which a reconciliation made of them. */
export async function replayEach(
  cwd: string,
  line: Line,
  onto: string,
): Promise<Line & { conflicts?: string[]; rest: Landed[] }> {
  const commits = line.undelivered.map(({ commit }) => commit);
  const [shared, messages] = await Promise.all([sharedFiles(cwd, line, onto), messagesOf(cwd, commits)]);
  const undelivered: Landed[] = [];
  let [previous, top, before, tree] = [line.base, onto, onto, await treeOf(cwd, onto)];
  let side: string | undefined;
  for (const [index, entry] of line.undelivered.entries()) {
    if (entry.commit !== previous) {
      // Git replays all since the side's parent. That is the same as this entry alone, unless both changed a file.
      if (!side || shared[index]?.includes(true)) side = await makeCommit(cwd, top, previous, "Onto");
      const { tree: next, conflicts } = await mergeTrees(cwd, side, entry.commit);
      if (conflicts.length > 0) return { base: onto, undelivered, conflicts, rest: line.undelivered.slice(index) };
      [previous, before] = [entry.commit, top];
      if (next !== tree) [top, tree] = [await makeCommit(cwd, next, top, messages[index] ?? ""), next];
    }
    if (top !== before) undelivered.push({ ...entry, commit: top });
  }
  return { base: onto, undelivered, rest: [] };
}

/** The line on top of `onto`, less what that has already, or the files in which it conflicts. */
export async function rebaseLine(cwd: string, whole: Line, onto: string): Promise<Line | { conflicts: string[] }> {
  if (whole.base === onto) return whole;
  if (whole.undelivered.length === 0) return { base: onto, undelivered: [] };
  const lacking = new Set((await git(cwd, ["rev-list", tipOf(whole), "--not", onto, whole.base])).split("\n"));
  const line = lineAfter(whole, whole.undelivered.filter(({ commit }) => !lacking.has(commit)).length);
  if (await hasFirst(cwd, line, line.undelivered.length, onto)) return { base: onto, undelivered: [] };
  const { base, undelivered, conflicts } = await replayEach(cwd, line, onto);
  if (!conflicts) return { base, undelivered };
  // Commits that were squashed by hand can each conflict with their own sum. A squash has changed all of their files.
  const firstUnseen = [...(await sharedFiles(cwd, line, onto)), [false]].findIndex((files) => files.includes(false));
  for (let count = firstUnseen; count > 1; count--) {
    if (await hasFirst(cwd, line, count, onto)) return rebaseLine(cwd, lineAfter(line, count), onto);
  }
  return { conflicts };
}
