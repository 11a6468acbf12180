import { join } from "node:path";
import type { TeamJournal } from "../../journal/team-journal.ts";
import { changeOf } from "../../team/landing/lookup.ts";
import { messageOf } from "../../team/refusal.ts";
import { lines } from "../../team/tasks/words.ts";
import { listOf } from "../../team/text.ts";
import { withLock } from "../checkout.ts";
import { checkOutClean, listScratch, reviewFolder } from "../scratch.ts";
import { warmUp } from "../warm/index.ts";
import { openWorktree } from "../worktree.ts";
import { betweenRounds, changesOfTask, type Located, patchOf } from "./diffs.ts";
import { openSite } from "./site.ts";

/** A reviewer's own checkout of a change. One whose review is over is used again, and so stays warm. */
async function copyFor(team: TeamJournal, reviewer: string, change: Located): Promise<string> {
  const { project } = await openSite(team, change.folder);
  const folder = reviewFolder(project, team.name, reviewer);
  return withLock(project, `review.${team.name}.${reviewer}`, async () => {
    const copies = (await listScratch(project, team.name)).filter(({ path }) => join(path, "..") === folder);
    const underReview = await team.peek(({ state }) => state.landing.changes.map(({ commit }) => commit));
    const same = copies.find(({ head }) => head === change.commit);
    const spare = copies.find(({ head }) => !underReview.includes(head));
    const path = join(same?.path ?? spare?.path ?? join(folder, String(copies.length + 1)));
    await warmUp(team, project, same ? await openWorktree(project, path) : await checkOutClean(project, path, change));
    return join(path, project.prefix);
  });
}

/** A change under review, as text, so that no sandbox stands between it and a reviewer. `reviewer` also gets a copy. */
export async function reviewText(team: TeamJournal, id: string, reviewer?: string): Promise<string | undefined> {
  const { words, change, rounds } = await team.peek((view) => ({
    words: view.words,
    change: changeOf(view.state, id),
    rounds: changesOfTask(view, id).rounds,
  }));
  const last = rounds.at(-1);
  if (!last) return undefined;
  const name = last.commit.slice(0, 12);
  const passed = rounds.find(({ commit }) => commit === change?.replaces);
  const copy = reviewer && (await copyFor(team, reviewer, last).then(words.reviewCopy, messageOf));
  const diff = await (passed ? betweenRounds(passed, last).then(patchOf) : patchOf(last)).catch(messageOf);
  return lines(
    { passed: words.changePassedCheck, waived: words.changeSkippedCheck, none: "" }[change?.check ?? "none"],
    change?.insisted ? words.changeInsists(listOf(change.insisted)) : "",
    copy ?? "",
    passed ? words.resolutionToReview(name, diff) : words.changeToReview(name, diff),
  );
}
