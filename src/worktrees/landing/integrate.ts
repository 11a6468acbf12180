import type { Replayed } from "../../team/landing/rules.ts";
import type { Change } from "../../team/landing/state.ts";
import { lines } from "../../team/tasks/words.ts";
import { listOf } from "../../team/text.ts";
import { cherryPick } from "../commits.ts";
import { readFarPlace } from "../record.ts";
import { pin } from "../refs.ts";
import { checkCommit, tipFails } from "./check.ts";
import { describeMet } from "./conflicts.ts";
import { keepLastCheck } from "./last-check.ts";
import type { Site } from "./site.ts";

/** Either the first few changes can land, in this order, or the first one cannot. */
export type Verdict = { accepted: Replayed[] } | { rejected: Change; feedback: string };

/** Replays changes on each other up to the first that conflicts. One that skips the check goes alone. */
async function stack(site: Site, tip: string, changes: readonly Change[]): Promise<Verdict> {
  const accepted: Replayed[] = [];
  let top = tip;
  for (const change of changes) {
    if (change.check === "waived" && accepted.length > 0) break;
    const result = await cherryPick(site.project.root, change, top);
    if ("conflicts" in result) {
      if (accepted.length > 0) break;
      const cause = await site.team.peek(({ words }) => words.conflictsWithLanded(listOf(result.conflicts, 50)));
      return { rejected: change, feedback: lines(cause, await describeMet(site, change.base, tip, result.conflicts)) };
    }
    accepted.push({ change, commit: result.commit === top ? undefined : result.commit });
    top = result.commit;
    if (change.check === "waived") break;
  }
  return { accepted };
}

/** Checks a stack of changes together. If it fails, the search goes on in its first half. */
async function checkStack(site: Site, tip: string, accepted: Replayed[]): Promise<Verdict> {
  const [first] = accepted;
  const commit = accepted.findLast((each) => each.commit)?.commit;
  if (!first || !commit || first.change.check === "waived") return { accepted };
  const check = (): ReturnType<typeof checkCommit> => checkCommit(site, { base: tip, commit });
  if (!(await check())) return { accepted };
  if (accepted.length > 1) return checkStack(site, tip, accepted.slice(0, Math.ceil(accepted.length / 2)));

  const failed = await check();
  if (!failed) return { accepted: [{ ...first, flaky: true }] };
  await keepLastCheck(site, first.change.task_id, failed);
  const words = await site.team.peek((view) => view.words);
  const { base } = first.change;
  const context = (await tipFails(site, tip))
    ? words.tipFailsToo
    : base === tip
      ? ""
      : await describeMet(site, base, tip);
  return { rejected: first.change, feedback: lines(words.failsBesideLanded(failed.failure), failed.output, context) };
}

/** Works out what can land on `tip` next. It changes no branch, and pins the commit that the caller may move one to. */
export async function integrate(site: Site, tip: string, changes: readonly Change[]): Promise<Verdict> {
  // A change is checked on its author's host, so only those from one host go together.
  const places = changes.map(({ member }) => readFarPlace(site.project, { team: site.team.name, name: member }));
  const [far] = places;
  const other = places.findIndex((each) => each?.host !== far?.host);
  const stacked = await stack(site, tip, other < 0 ? changes : changes.slice(0, other));
  const verdict = "accepted" in stacked ? await checkStack({ ...site, far }, tip, stacked.accepted) : stacked;
  const top = "accepted" in verdict ? verdict.accepted.findLast(({ commit }) => commit) : undefined;
  if (top?.commit && top.commit !== top.change.commit) await pin(site.project, site.team.name, top.commit);
  return verdict;
}
