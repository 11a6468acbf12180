import type { SavedWork } from "../../team/landing/state.ts";
import { SYSTEM } from "../../team/roster/state.ts";
import { makeCommit } from "../commits.ts";
import { pin } from "../refs.ts";
import type { Workplace } from "../worktree.ts";
import type { Site } from "./site.ts";

/** Keeps work under Crewline's refs, and lists it. Returns what names it. */
export async function save(place: Site & Workplace, work: Omit<SavedWork, "member" | "repository">): Promise<string> {
  const { team, project, repository, owner } = place;
  const message = `Unlanded work of ${owner.name}${work.task_id ? ` on ${work.task_id}` : ""}`;
  const commit = work.conflicts ? work.commit : await makeCommit(project.root, work.commit, work.base, message);
  for (const object of work.conflicts ? [work.base, commit] : [commit]) await pin(project, team.name, object);
  await team.write(SYSTEM, (draft) =>
    draft.emit({ type: "work.saved", member: owner.name, repository, ...work, commit }),
  );
  return commit;
}
