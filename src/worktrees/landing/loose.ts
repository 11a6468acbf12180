// Work that belongs to no task: that of a teammate with only a prompt, or of a workflow's worker.
import { tipOf } from "../../team/landing/lookup.ts";
import type { TeamState } from "../../team/state.ts";
import { type Delta, makeCommit, messageOfCommit } from "../commits.ts";
import { commitOf, editsIn, treeOf } from "../git.ts";
import { moveWorktree } from "../move.ts";
import { readRecord, writeRecord } from "../record.ts";
import { branchOf, prepareWorktree, type Workplace } from "../worktree.ts";
import { withContents } from "./contents.ts";
import { judgeMessage } from "./message.ts";
import { screen } from "./screen.ts";
import { currentBranch, type Site, workplaceIn } from "./site.ts";

export interface LooseWork extends Delta {
  /** Call once it is delivered, so that it is not delivered again. */
  settle(): Promise<void>;
}

/** Whether the owner's edits may be half done. */
function isAtWork({ members, workflows }: TeamState, name: string): boolean {
  const member = members.get(name);
  if (member) return member.run?.turn !== undefined;
  return workflows.some(
    ({ id, status, active }) => status === "running" && name.startsWith(id) && active.some(({ cli }) => cli),
  );
}

/** The owner's worktree. One whose folder has gone is made again from its branch. */
export async function reopenWorkplace(site: Site, name: string): Promise<Workplace | undefined> {
  const { team, project } = site;
  const owner = { team: team.name, name };
  const found = await workplaceIn(site, name);
  if (found || !(await commitOf(project.root, `refs/heads/${branchOf(owner)}`))) return found;
  return { ...(await prepareWorktree(project.root, owner)), project };
}

/** Freezes such work as one commit. While its owner is at work, only what it has committed is taken, and the rest is `left`. */
export async function handInLoose(
  place: Site & Workplace,
  message: string | undefined,
): Promise<{ work?: LooseWork; left: string[] }> {
  const { team, project, worktree, owner } = place;
  if (readRecord(project, owner)?.task_id) return { left: [] };
  const isBusy = await team.read(({ state }) => isAtWork(state, owner.name));
  const tip = tipOf(await currentBranch(place));
  return withContents(
    place,
    () => ({}),
    async (contents) => {
      const { head, base } = contents;
      const left = isBusy ? await editsIn(worktree.root) : [];
      if (contents.record.task_id || (isBusy ? head === base : contents.isEmpty)) return { left };
      const again = `Have ${owner.name} put that right in a task, or do it in ${worktree.root}; then merge again.`;
      const screened = await screen(place, isBusy ? { ...contents, commit: head } : contents, tip, [], again);
      const text = message ?? (head === base ? `Add ${owner.name}'s edits` : await messageOfCommit(project.root, head));
      const judged = await judgeMessage(place, text, "Merge again with a message that it accepts.");
      const commit = await makeCommit(project.root, screened.commit, base, judged);
      return { work: { base, commit, settle: () => startFrom(place, isBusy ? head : commit, isBusy) }, left };
    },
  );
}

/** Makes delivered work the start of whatever its owner does next. No file changes. */
function startFrom(place: Site & Workplace, start: string, isOnBranch: boolean): Promise<void> {
  return withContents(
    place,
    () => ({}),
    async ({ snapshot, record }) => {
      if (record.task_id) return;
      if (isOnBranch) writeRecord(place.project, place.owner, { start });
      else await moveWorktree(place, snapshot, snapshot.tree, { start });
    },
  );
}

/** Commits all that a worker's worktree holds on its branch, so that a script can use the branch. No file changes. */
export function commitLoose(place: Site & Workplace, message: string): Promise<void> {
  const { project } = place;
  return withContents(
    place,
    () => ({}),
    async ({ snapshot, head, record }) => {
      if (snapshot.tree === (await treeOf(project.root, head))) return;
      const commit = await makeCommit(project.root, snapshot.tree, head, message);
      await moveWorktree(place, snapshot, snapshot.tree, record, commit);
    },
  );
}
