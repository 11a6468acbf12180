// Operations on a task's change, for people and programs.

import * as z from "zod";
import { ensureSettled } from "../supervisor/on-demand.ts";
import { queueChange } from "../team/landing/rules.ts";
import { LIMITS } from "../team/limits.ts";
import { text } from "../team/parse.ts";
import { findMember, requirePerson } from "../team/roster/lookup.ts";
import { completable, completeTask } from "../team/tasks/complete.ts";
import type { Outcome } from "../team/tasks/finish.ts";
import { knownTask, undeletedTask } from "../team/tasks/lookup.ts";
import { handInWork } from "./hand-in.ts";
import { outcomeOnceLanded } from "./landing.ts";
import { outcomeText } from "./task-text.ts";
import { defineTool } from "./tool.ts";

const task_id = text(LIMITS.name);
const message = text(LIMITS.note).optional();

export const showChange = defineTool({
  name: "show_change",
  description: "Show what a task has changed: so far, as it was handed in, as it landed, or as it was saved.",
  input: z.strictObject({ task_id }),
  scope: "member",
  effect: "reads",
  async run({ session }, { task_id }) {
    await session.read((view) => undeletedTask(view, task_id));
    const { currentChange, patchOf } = await import("../worktrees/landing/diffs.ts");
    const patches = await Promise.all((await currentChange(session.team, task_id)).map(patchOf));
    return { task_id, diff: patches.join("\n") };
  },
  text: ({ task_id, diff }) => diff || `${task_id} has changed no file in a worktree.`,
});

export const waiveCheck = defineTool({
  name: "waive_check",
  description: "Complete a task for its holder, without the team's check. A review still applies.",
  input: z.strictObject({ task_id: task_id.optional(), note: z.string().trim().max(LIMITS.note).default(""), message }),
  scope: "operator",
  effect: "acts",
  async run(call, { task_id, ...given }): Promise<Outcome> {
    await ensureSettled(call.session.team);
    const { author, task } = await call.session.read((view, me) => {
      requirePerson(me, "skip the team's check");
      const holder = findMember(view.state, (task_id && undeletedTask(view, task_id).assignee) ?? me.name);
      return { author: holder, task: completable(view, holder, task_id) };
    });
    const outcome = await handInWork(call, author, task, { ...given, isWaived: true }, (completion) =>
      call.session.write((draft) => completeTask(draft, author, task.id, completion)),
    );
    return outcomeOnceLanded(call, outcome);
  },
  text: outcomeText,
});

export const revertTask = defineTool({
  name: "revert_task",
  description: "Land the inverse of a task's change, as a task of its own.",
  input: z.strictObject({ task_id, message }),
  scope: "operator",
  effect: "acts",
  async run(call, { task_id, message }): Promise<Outcome> {
    const { session } = call;
    session.requireHost("revert a change");
    const reverted = await session.read((view) => knownTask(view, task_id));
    const change = await (await import("../worktrees/landing/revert.ts")).inverseOf(session.team, reverted, message);
    const task = await session.write((draft) => {
      const spec = { title: draft.words.revertTitle(reverted.title), content: draft.words.revertContent(task_id) };
      return queueChange(draft, spec, change);
    });
    return outcomeOnceLanded(call, { task, unblocked: [] });
  },
  text: outcomeText,
});
