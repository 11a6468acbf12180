import type { TeamJournal } from "../journal/team-journal.ts";
import { lastCleanCommit } from "../team/landing/lookup.ts";
import type { Handover } from "../team/landing/state.ts";
import { messageOf, Refusal } from "../team/refusal.ts";
import type { Member } from "../team/roster/state.ts";
import type { Task } from "../team/tasks/task.ts";
import { excerpt, listOf } from "../team/text.ts";
import { exclusively } from "./checkout.ts";
import { adopt, combine, diffOf, snapshot, unresolvedFiles } from "./commits.ts";
import { attempt } from "./git.ts";
import { placesOf } from "./places.ts";
import { prerequisitesOf } from "./prerequisites.ts";
import { trunkOf } from "./worktree.ts";

/** One commit with all that `commit` took from the work in `settled`. What differs from it is new. */
async function baseOf(cwd: string, commit: string, settled: readonly string[]): Promise<string> {
  const shared: string[] = [];
  for (const each of settled) shared.push((await attempt(cwd, ["merge-base", each, commit])).stdout.trim());
  const [first = commit, ...others] = shared.filter(Boolean);
  return (await combine(cwd, first, others, "Base for a review")).commit;
}

/**
 * Commits what the author left in its worktree, since a CLI may not be allowed to run git. The base holds only work
 * that is in the project or has passed its gates, so a commit made before the claim cannot slip past the reviewer.
 */
export async function handIn(team: TeamJournal, author: Member, task: Task, note: string): Promise<Handover> {
  const { project, worktree, branch } = await placesOf(team.name, author);
  const { handovers } = await prerequisitesOf(team, task);
  const earlier = await team.peek(({ state }) => lastCleanCommit(state, author.name));
  const trunk = await trunkOf(project, branch);
  const message = [excerpt(task.title, 200), note, `Crewline-Task: ${task.id}\nCrewline-Member: ${author.name}`];
  return exclusively(project, async () => {
    const commit = await snapshot(worktree, message.filter(Boolean).join("\n\n"));
    const unresolved = await unresolvedFiles(project.root, trunk, commit);
    if (unresolved.length > 0) {
      const cause = `There are still conflict markers in ${listOf(unresolved, 50)}.`;
      throw new Refusal("MERGE_CONFLICT", cause, "Resolve them, then complete the task again.");
    }
    await adopt(worktree, commit);
    const settled = [trunk, ...handovers.map((each) => each.commit), ...(earlier ? [earlier] : [])];
    const base = await baseOf(project.root, commit, settled);
    return { task_id: task.id, member: author.name, branch, base, commit };
  });
}

/** The change that was handed in, or why this host cannot show it. */
export function diffFor(projectFolder: string, { branch, base, commit }: Handover): Promise<string> {
  return diffOf(projectFolder, base, commit).catch((error) => `${commit} on ${branch}. ${messageOf(error)}`);
}
