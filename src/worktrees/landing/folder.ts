import type { TeamJournal } from "../../journal/team-journal.ts";
import type { View } from "../../team/draft.ts";
import { allPrerequisites, folderDue, isIsolated, resumableWork } from "../../team/landing/lookup.ts";
import { freeWorktree } from "../../team/landing/rules.ts";
import { notify } from "../../team/mail/rules.ts";
import { messageOf } from "../../team/refusal.ts";
import { findMember } from "../../team/roster/lookup.ts";
import { SYSTEM } from "../../team/roster/state.ts";
import type { Task } from "../../team/tasks/task.ts";
import { listOf } from "../../team/text.ts";
import { withLock } from "../checkout.ts";
import { siteOf } from "./site.ts";
import { syncWorktree } from "./start.ts";

/** Only an operator merges into a folder that others share, so whoever works there is told what it lacks. */
function lackingInSharedFolder(view: View, task: Task): string[] {
  const { state, words } = view;
  const undelivered = new Set(
    state.landing.branches.flatMap((branch) => branch.undelivered.map(({ task_id }) => task_id)),
  );
  const lacking = undelivered.size === 0 ? [] : allPrerequisites(view, task).filter(({ id }) => undelivered.has(id));
  const saved = resumableWork(state, task.id);
  return [
    ...(lacking.length > 0 ? [words.landedWorkUnmerged(task.id, listOf(lacking.map(({ id }) => id)))] : []),
    ...(saved ? [words.savedWorkExists(task.id, saved.base, saved.commit)] : []),
  ];
}

type Preparation = (task: Task | undefined) => Promise<string[]>;

async function carryOut(team: TeamJournal, name: string, isMailed: boolean, prepare: Preparation): Promise<string[]> {
  const due = await team.read(({ state }) => folderDue(state, findMember(state, name)));
  if (!due) return [];
  const { task } = due;
  const news = await prepare(task).catch((error) =>
    team.peek(({ words }) => [words.worktreeNotReady(messageOf(error))]),
  );
  await team.write(SYSTEM, (draft) => {
    const now = folderDue(draft.state, findMember(draft.state, name));
    if (now && now.task?.id === task?.id) {
      if (task) draft.emit({ type: "work.started", task_id: task.id, member: name });
      else freeWorktree(draft, name);
    }
    if (!isMailed || news.length === 0) return;
    notify(draft, [name], { kind: "task-base", task_id: task?.id, content: news.join("\n"), quiet: true });
  });
  return news;
}

/** Does what `folderDue` asks for, once. What the member must be told is returned or, with `isMailed`, sent to it. */
export async function readyFolder(team: TeamJournal, name: string, isMailed: boolean): Promise<string[]> {
  const member = await team.peek(({ state }) => findMember(state, name));
  const run = (prepare: Preparation): Promise<string[]> => carryOut(team, name, isMailed, prepare);
  if (!isIsolated(member)) return run((task) => team.peek((view) => (task ? lackingInSharedFolder(view, task) : [])));
  const place = await siteOf(team, member).catch((error: Error) => error);
  if (place instanceof Error) return run(() => Promise.reject(place));
  // The supervisor and the member's own server can both get here.
  return withLock(place.project, `folder.${team.name}.${name}`, () => run((task) => syncWorktree(place, task?.id)));
}
