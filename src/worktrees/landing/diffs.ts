// A task's change as people and reviewers read it. All of it comes from pinned commits, so it can be read ever after.
import type { TeamJournal } from "../../journal/team-journal.ts";
import type { View } from "../../team/draft.ts";
import { changeOf, isIsolated, resumableWork, tipOf, undeliveredBranches } from "../../team/landing/lookup.ts";
import { subject } from "../../team/subjects.ts";
import { knownTask } from "../../team/tasks/lookup.ts";
import { type Delta, diffOf, replay } from "../commits.ts";
import { readRecord } from "../record.ts";
import { peekContents } from "./contents.ts";
import { siteOf } from "./site.ts";

/** A delta, and a folder of the repository that has it. */
export type Located = Delta & { folder: string };

export interface TaskChanges {
  /** Each hand-in, oldest first. */
  rounds: Located[];
  /** Its commits on the team branch. A task that was reopened can have several. */
  landed: Located[];
  saved?: Located;
}

function folderOf({ state }: View, repository: string | undefined, member: string): string {
  const branch = state.landing.branches.find((each) => each.repository === repository);
  return branch?.project ?? state.members.get(member)?.run?.project ?? ".";
}

export function changesOfTask(view: View, id: string): TaskChanges {
  const changes: TaskChanges = { rounds: [], landed: [] };
  for (const event of view.history(subject.task(id))) {
    if (event.type !== "change.handed_in" && event.type !== "change.landed" && event.type !== "work.committed")
      continue;
    const { commit, member } = event;
    const folder = folderOf(view, "repository" in event ? event.repository : undefined, member);
    if (event.type === "change.landed") changes.landed.push({ folder, base: `${commit}^`, commit });
    else changes.rounds.push({ folder, base: event.base, commit });
  }
  const saved = resumableWork(view.state, id);
  if (saved)
    changes.saved = { folder: folderOf(view, saved.repository, saved.member), base: saved.base, commit: saved.commit };
  return changes;
}

/** What the worktree of a task's holder has so far, as a tree. Undefined unless a worktree is at work on it. */
async function workSoFar(team: TeamJournal, id: string): Promise<Located | undefined> {
  const { task, holder } = await team.read(({ state }) => {
    const open = state.board.get(id);
    return { task: open, holder: state.members.get(open?.assignee ?? "") };
  });
  if (task?.status !== "in_progress" || !holder || !isIsolated(holder)) return undefined;
  const place = await siteOf(team, holder);
  if (readRecord(place.project, place.owner)?.task_id !== id) return undefined;
  return peekContents(place, {}, ({ base, commit }) => ({ folder: place.project.root, base, commit }));
}

/** A task's change as it stands: under way, handed in, landed or saved. */
export async function currentChange(team: TeamJournal, id: string): Promise<Located[]> {
  const live = await workSoFar(team, id);
  if (live) return [live];
  return team.read((view) => {
    const { status } = knownTask(view, id);
    const { rounds, landed, saved } = changesOfTask(view, id);
    if (status === "completed" && landed.length > 0) return landed;
    return saved && !changeOf(view.state, id) ? [saved] : rounds.slice(-1);
  });
}

/** All that has landed and is not yet on the person's branch, for each repository. */
export function undeliveredChange({ state }: View): Located[] {
  const branches = undeliveredBranches(state);
  return branches.map((branch) => ({ folder: branch.project, base: branch.base, commit: tipOf(branch) }));
}

/** What differs between two rounds of a change, leaving out what landed between them. */
export async function betweenRounds(earlier: Delta, later: Located): Promise<Located> {
  return { ...later, base: (await replay(later.folder, earlier, later.base)).tree };
}

export function patchOf(change: Located): Promise<string> {
  return diffOf(change.folder, change);
}
