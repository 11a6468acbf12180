import * as z from "zod";
import { requireOperator } from "../../team/roster/lookup.ts";
import { knownTask } from "../../team/tasks/lookup.ts";
import { reviews } from "../../team/tasks/task.ts";
import {
  betweenRounds,
  changesOfTask,
  currentChange,
  type Located,
  patchOf,
  undeliveredChange,
} from "../../worktrees/landing/diffs.ts";
import { type LastCheck, readLastCheck } from "../../worktrees/landing/last-check.ts";
import { lookAt } from "./past-states.ts";
import { defineQuery, position } from "./query.ts";

export interface Patch {
  /** As git prints it. Absent if no worktree has done anything for the task. */
  diff?: string;
}

export interface CheckResult {
  check?: LastCheck;
}

async function patch(changes: Located[]): Promise<Patch> {
  return changes.length > 0 ? { diff: (await Promise.all(changes.map(patchOf))).join("\n") } : {};
}

export const taskDiff = defineQuery({
  name: "task_diff",
  description: "A task's change as it stands or, in a replay, as it had last been handed in.",
  input: z.strictObject({
    id: z.string(),
    /** An earlier hand-in's commit. Only what differs from it is given. */
    since: z.string().optional(),
    at: position.optional(),
  }),
  scope: "member",
  async run({ session }, { id, since, at }) {
    const look = await lookAt(session, at);
    const { rounds } = await look((view) => changesOfTask(view, knownTask(view, id).id));
    const changes = at === undefined ? await currentChange(session.team, id) : rounds.slice(-1);
    const [earlier, last] = [rounds.find(({ commit }) => commit === since), changes.at(-1)];
    return patch(earlier && last ? [await betweenRounds(earlier, last)] : changes);
  },
});

export const lastCheck = defineQuery({
  name: "last_check",
  description: "How the team's check last ended on a task's change, and the end of its output.",
  input: z.strictObject({ id: z.string() }),
  scope: "member",
  async run({ session }, { id }): Promise<CheckResult> {
    await session.read((view, me) => {
      const task = knownTask(view, id);
      const isInvolved = task.assignee === me.name || reviews(task, me.name);
      if (!isInvolved) requireOperator(me, "read the check's output for a task that you neither hold nor review");
    });
    return { check: await readLastCheck(session.team, id) };
  },
});

export const undeliveredDiff = defineQuery({
  name: "undelivered_diff",
  description: "All that has landed and is not on the person's branch, as one change.",
  input: z.strictObject({}),
  scope: "operator",
  run: async ({ session }) => patch(await session.read(undeliveredChange)),
});
