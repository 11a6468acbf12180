// The team branch's undelivered commits, and how they are put on another commit.
import { tipOf } from "../../team/landing/lookup.ts";
import type { Landed, TeamBranch } from "../../team/landing/state.ts";
import { changesNothing, cherryPick } from "../commits.ts";
import { git } from "../git.ts";

export type Line = Pick<TeamBranch, "base" | "undelivered">;

/** The line without its first `count` entries. */
export function lineAfter({ base, undelivered }: Line, count: number): Line {
  return { base: tipOf({ base, undelivered: undelivered.slice(0, count) }), undelivered: undelivered.slice(count) };
}

/** Whether `onto` has the line's first `count` entries, having been merged with them or squashed from them. */
export async function hasFirst(cwd: string, line: Line, count: number, onto: string): Promise<boolean> {
  return count === 0 || changesNothing(cwd, { base: line.base, commit: lineAfter(line, count).base }, onto);
}

/** Entries that come out empty are left out. Several can share one commit, which a reconciliation made of them. */
export async function replayEach(
  cwd: string,
  line: Line,
  onto: string,
): Promise<Line & { conflicts?: string[]; rest: Landed[] }> {
  const undelivered: Landed[] = [];
  let [base, top, before] = [line.base, onto, onto];
  for (const [index, entry] of line.undelivered.entries()) {
    if (entry.commit !== base) {
      const result = await cherryPick(cwd, { base, commit: entry.commit }, top);
      if ("conflicts" in result) return { base: onto, undelivered, ...result, rest: line.undelivered.slice(index) };
      [base, before, top] = [entry.commit, top, result.commit];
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
  const { length } = line.undelivered;
  if (await hasFirst(cwd, line, length, onto)) return { base: onto, undelivered: [] };
  const { base, undelivered, conflicts } = await replayEach(cwd, line, onto);
  if (!conflicts) return { base, undelivered };
  // Commits that were squashed by hand can each conflict with their own sum.
  for (let count = length - 1; count > 1; count--) {
    if (await hasFirst(cwd, line, count, onto)) return rebaseLine(cwd, lineAfter(line, count), onto);
  }
  return { conflicts };
}
