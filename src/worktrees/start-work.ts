import type { TeamJournal } from "../journal/team-journal.ts";
import { isIsolated, lastHandover, unstartedTasks } from "../team/landing/lookup.ts";
import type { Catalogue } from "../team/language/index.ts";
import { notify } from "../team/mail/rules.ts";
import { messageOf } from "../team/refusal.ts";
import { findMember } from "../team/roster/lookup.ts";
import { type Member, SYSTEM } from "../team/roster/state.ts";
import type { Task } from "../team/tasks/task.ts";
import { listOf, unique } from "../team/text.ts";
import { exclusively } from "./checkout.ts";
import { contains, editsIn } from "./git.ts";
import { bringIn } from "./merge.ts";
import { placesOf } from "./places.ts";
import { prerequisitesOf } from "./prerequisites.ts";
import { trunkOf } from "./worktree.ts";

/** Brings in the project's commits, the prerequisites' work and any earlier holder's. Returns what must be said. */
async function updateWorktree(team: TeamJournal, member: Member, task: Task, words: Catalogue): Promise<string[]> {
  const { handovers, isPartlyShared } = await prerequisitesOf(team, task);
  const inherited = await team.peek((view) => lastHandover(view, task.id) ?? []);
  const commits = handovers.concat(inherited).map(({ commit }) => commit);
  try {
    const { project, worktree, branch } = await placesOf(team.name, member);
    commits.unshift(await trunkOf(project, branch));
    const message = `Merge the work that ${task.id} builds on`;
    const conflicts = await exclusively(project, () => bringIn(worktree, commits, message));
    const uncommitted = isPartlyShared ? await editsIn(project.root) : [];
    return [
      ...(conflicts.length > 0 ? [words.workConflicts(task.id, listOf(conflicts, 50))] : []),
      ...(uncommitted.length > 0 ? [words.workUncommitted(task.id, project.root, listOf(uncommitted, 50))] : []),
    ];
  } catch (error) {
    return [words.workNotBrought(task.id, commits.join(" "), messageOf(error))];
  }
}

/** Only an operator merges into a folder that others share, so its user is told what it lacks. */
async function checkSharedFolder(team: TeamJournal, folder: string, task: Task, words: Catalogue): Promise<string[]> {
  const authors: string[] = [];
  for (const { member, commit } of (await prerequisitesOf(team, task)).handovers) {
    if (!(await contains(folder, "HEAD", commit).catch(() => false))) authors.push(member);
  }
  return authors.length > 0 ? [words.workUnmerged(task.id, listOf(unique(authors)))] : [];
}

/** Sees that each task a member has begun starts from its prerequisites' work. It is safe to repeat. */
export async function startWork(team: TeamJournal, name: string, cwd: string): Promise<void> {
  const { member, tasks, words } = await team.peek(({ state, words }) => {
    const member = findMember(state, name);
    return { member, tasks: unstartedTasks(state, member), words };
  });
  for (const task of tasks) {
    const notices = await (isIsolated(member)
      ? updateWorktree(team, member, task, words)
      : checkSharedFolder(team, member.run?.cwd ?? cwd, task, words));
    await team.write(SYSTEM, (draft) => {
      if (!unstartedTasks(draft.state, findMember(draft.state, name)).some(({ id }) => id === task.id)) return;
      draft.emit({ type: "work.started", task_id: task.id, member: name });
      for (const content of notices)
        notify(draft, [name], { kind: "task-base", task_id: task.id, content, quiet: true });
    });
  }
}
