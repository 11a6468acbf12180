import { hostname } from "node:os";
import type { TeamJournal } from "../../journal/team-journal.ts";
import { branchIn, landingQueue, tipOf } from "../../team/landing/lookup.ts";
import { areStillLanding, land, type Replayed, sendBack, updateBranch } from "../../team/landing/rules.ts";
import type { Change, TeamBranch } from "../../team/landing/state.ts";
import { messageOf } from "../../team/refusal.ts";
import { SYSTEM } from "../../team/roster/state.ts";
import { supervisorLock } from "../../team/runs/status.ts";
import { unique } from "../../team/text.ts";
import { makeCommit, messagesOf } from "../commits.ts";
import { pin } from "../refs.ts";
import { showTip } from "./branch.ts";
import { integrate, type Verdict } from "./integrate.ts";
import { replayEach } from "./line.ts";
import { openSite, type Site, withBranchLock } from "./site.ts";

/**
 * The team branch once its reconciling task lands: on the person's commit, with the same files at its tip. Commits that
 * conflict with the person's become one with the commit that resolves them.
 */
async function reconciled({ team, project }: Site, branch: TeamBranch, landed: Replayed): Promise<Partial<TeamBranch>> {
  const { task_id, member, insisted } = landed.change;
  const { into = branch.base_branch, onto = branch.base } = branch.reconciling ?? {};
  const clean = await replayEach(project.root, branch, onto);
  const commits = unique([...clean.rest.map(({ commit }) => commit), landed.commit ?? []].flat());
  const messages = await messagesOf(project.root, commits);
  const commit = await makeCommit(
    project.root,
    landed.commit ?? tipOf(branch),
    tipOf(clean),
    messages.join("\n") || task_id,
  );
  await pin(project, team.name, commit);
  const folded = [...clean.rest, { task_id, member, insisted }].map((entry) => ({ ...entry, commit }));
  const undelivered = [...clean.undelivered, ...folded];
  return { base_branch: into, base: onto, undelivered, stuck_at: undefined, reconciling: undefined };
}

/** Lands what it can of the first changes in line, or sends the first one back. */
async function takeTurn(site: Site, branch: TeamBranch, queue: readonly Change[]): Promise<void> {
  const { team, repository, signal } = site;
  const [first] = queue as [Change];
  const tip = tipOf(branch);
  const special = queue.findIndex(({ task_id }) => task_id === branch.reconciling?.task_id);
  const batch = special < 0 ? queue : queue.slice(0, Math.max(special, 1));
  const verdict = await integrate(site, tip, batch).catch((error): Verdict => {
    if (signal?.aborted) throw error;
    return { rejected: first, feedback: messageOf(error) };
  });
  const accepted = "accepted" in verdict ? verdict.accepted : [];
  const update = special === 0 && accepted[0] ? await reconciled(site, branch, accepted[0]) : undefined;
  await team.write(SYSTEM, (draft) => {
    if (!areStillLanding(draft, tip, "accepted" in verdict ? accepted.map(({ change }) => change) : [first])) return;
    if ("rejected" in verdict) sendBack(draft, verdict.rejected, verdict.feedback);
    for (const replayed of accepted) land(draft, replayed);
    if (update) updateBranch(draft, repository, update);
  });
  await showTip(site);
}

/** Works through one team branch's queue until it is empty, or `signal` fires. */
export async function runQueue(
  team: TeamJournal,
  { repository, project }: TeamBranch,
  signal?: AbortSignal,
): Promise<void> {
  const look = (): Promise<{ branch?: TeamBranch; queue: Change[] }> =>
    team.read(({ state }) => ({
      branch: branchIn(state, repository),
      queue: landingQueue(state).filter((change) => change.repository === repository),
    }));
  const site = await openSite(team, project, signal).catch(messageOf);
  if (typeof site === "string" || site.repository !== repository) {
    const feedback = typeof site === "string" ? site : `${project} is no longer the repository that has this change.`;
    return team.write(SYSTEM, (draft) => {
      for (const change of landingQueue(draft.state))
        if (change.repository === repository) sendBack(draft, change, feedback);
    });
  }
  while (!signal?.aborted && (await look()).queue.length > 0) {
    await withBranchLock(site, async () => {
      const { branch, queue } = await look();
      if (branch && queue.length > 0) await takeTurn(site, branch, queue);
    });
  }
}

/** For a call that waits for a landing. A member may not start a supervisor, and that of a stopped team lands nothing. */
export async function runQueueIfUnattended(team: TeamJournal, branch: TeamBranch, signal?: AbortSignal): Promise<void> {
  const isStopped = await team.peek(({ state }) => state.runtime.isStopped);
  const isAttended = !isStopped && (await team.store.held([supervisorLock({ host: hostname() })])).size > 0;
  if (!isAttended) await runQueue(team, branch, signal);
}
