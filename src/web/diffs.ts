import * as z from "zod";
import { requireOperator } from "../team/roster/lookup.ts";
import { knownTask } from "../team/tasks/lookup.ts";
import type { Session } from "../tools/session.ts";
import {
  betweenRounds,
  changesOfTask,
  currentChange,
  type Located,
  patchOf,
  undeliveredChange,
} from "../worktrees/landing/diffs.ts";
import type { Look } from "./frame.ts";

export interface Patch {
  /** As git prints it. Absent if no worktree has done anything for the task. */
  diff?: string;
}

export const diffQuery = z.object({
  id: z.string(),
  /** An earlier hand-in's commit. Only what differs from it is given. */
  since: z.string().optional(),
  at: z.int().min(0).optional(),
});

async function patch(changes: Located[]): Promise<Patch> {
  return changes.length > 0 ? { diff: (await Promise.all(changes.map(patchOf))).join("\n") } : {};
}

/** A task's change as it stands or, in a replay, as it had last been handed in. */
export async function taskPatch(
  { team }: Session,
  { id, since, at }: z.output<typeof diffQuery>,
  look: Look,
): Promise<Patch> {
  const { rounds } = await look((view) => changesOfTask(view, knownTask(view, id).id));
  const changes = at === undefined ? await currentChange(team, id) : rounds.slice(-1);
  const [earlier, last] = [rounds.find(({ commit }) => commit === since), changes.at(-1)];
  return patch(earlier && last ? [await betweenRounds(earlier, last)] : changes);
}

export async function undeliveredPatch(session: Session): Promise<Patch> {
  requireOperator(session.identity, "review the team's branch");
  return patch(await session.read(undeliveredChange));
}
