import type { TeamJournal } from "../../journal/team-journal.ts";
import type { Change } from "../../team/landing/state.ts";
import { Refusal } from "../../team/refusal.ts";
import type { Task } from "../../team/tasks/task.ts";
import { makeCommit } from "../commits.ts";
import { pin } from "../refs.ts";
import { followBase } from "./branch.ts";
import { changesOfTask } from "./diffs.ts";
import { judgeMessage } from "./message.ts";
import { openSite } from "./site.ts";

/** The inverse of the last change that a task landed, ready for the queue. */
export async function inverseOf(
  team: TeamJournal,
  { id, title }: Task,
  message: string | undefined,
): Promise<Pick<Change, "repository" | "base" | "commit">> {
  const landed = await team.peek((view) => changesOfTask(view, id).landed.at(-1));
  if (!landed) throw new Refusal("INVALID_TARGET", `${id} has landed no commit.`, "There is nothing to revert.");
  const site = await openSite(team, landed.folder);
  const { project, repository } = site;
  await followBase(site);
  const text = `${message ?? `Revert "${title}"`}\n\nCrewline-Reverts: ${id}`;
  const judged = await judgeMessage(site, text, "Give one that it accepts with --message.");
  const commit = await makeCommit(project.root, landed.base, landed.commit, judged);
  await pin(project, team.name, commit);
  return { repository, base: landed.commit, commit };
}
