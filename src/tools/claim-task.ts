import * as z from "zod";
import type { Draft } from "../team/draft.ts";
import { LIMITS } from "../team/limits.ts";
import { text } from "../team/parse.ts";
import { Refusal } from "../team/refusal.ts";
import type { Member } from "../team/roster/state.ts";
import type { TeamState } from "../team/state.ts";
import { type Check, checkFor } from "../team/tasks/check.ts";
import { completable, completeTask } from "../team/tasks/complete.ts";
import type { Outcome } from "../team/tasks/finish.ts";
import { claimTask as claim, claimNext } from "../team/tasks/start.ts";
import type { Task } from "../team/tasks/task.ts";
import { prepareFolder } from "../worktrees/mail.ts";
import { detailOf, detailPage, outcomeText, type TaskDetail } from "./task-text.ts";
import { type Call, defineTool } from "./tool.ts";
import { commitWork } from "./worktree-work.ts";

export interface Claim {
  /** The task that was completed, or sent to review. */
  completed?: Outcome;
  /** The task now held. */
  claimed?: TaskDetail;
  /** That task's text, or why there is none. */
  page?: string;
}

function nothingReady({ board }: TeamState): [cause: string, nextStep: string] {
  if (board.size === 0) return ["No task is open.", "Wait for mail with wait_for_change."];
  return [`None of the ${board.size} open tasks is ready for you.`, "Call wait_for_change."];
}

function nextOrHeld(draft: Draft, me: Member): Task {
  const task = claimNext(draft, me) ?? draft.state.board.activeOf(me.name)[0];
  if (!task) throw new Refusal("TASK_NOT_FOUND", ...nothingReady(draft.state));
  return task;
}

/** Runs the team's check, if it has one, in the author's directory. No lock is held meanwhile. */
async function passCheck({ session, signal }: Call, id: string | undefined): Promise<Check | undefined> {
  const { check, cwd, ssh } = await session.read((view, me) => ({
    check: view.state.settings.check_command ? checkFor(view.state, completable(view, me, id)) : undefined,
    cwd: me.run?.cwd ?? session.cwd,
    ssh: me.run?.ssh,
  }));
  if (!check) return undefined;
  if (ssh) {
    // That is the member's own host, where it runs commands anyway.
    await (await import("../agents/ssh/near-end.ts")).runRemoteCheck(check, ssh, signal);
    return check;
  }
  session.requireHost("run the team's check command");
  const { runCheck } = await import("../process/check.ts");
  (await import("../process/reaper.ts")).leaveReaper();
  await runCheck(check, cwd, signal);
  return check;
}

export const claimTask = defineTool({
  name: "claim_task",
  description:
    "Take a task (no task_id: the next ready one). status=completed finishes yours: put what others need in note, " +
    "and set claim_next to get the next.",
  input: z.strictObject({
    status: z.enum(["claimed", "completed"]).optional(),
    task_id: text(LIMITS.name).optional(),
    note: z.string().trim().max(LIMITS.note).optional(),
    claim_next: z.boolean().optional(),
  }),
  scope: "member",
  effect: "adds",
  async run(call, { status, task_id, note = "", claim_next }): Promise<Claim> {
    const { session, resultBytes } = call;
    const work = status === "completed" ? await commitWork(session, task_id, note) : undefined;
    const passed = status === "completed" ? await passCheck(call, task_id) : undefined;
    const { completed, task } = await session.write((draft, me) => {
      if (status !== "completed") return { task: task_id ? claim(draft, me, task_id) : nextOrHeld(draft, me) };
      if (work) draft.emit({ type: "work.committed", ...work });
      const outcome = completeTask(draft, me, work?.task_id ?? task_id, note, passed);
      const next = claim_next ? claimNext(draft, me) : undefined;
      return { completed: { ...outcome, unblocked: outcome.unblocked.filter((id) => id !== next?.id) }, task: next };
    });
    if (task) await prepareFolder(session.team, session.identity.name, session.cwd);
    // The commit stands from here on, so this read must not be one that can refuse the caller.
    return session.team.peek((view) => {
      const claimed = task && detailOf(view, task);
      if (claimed) return { completed, claimed, page: detailPage(claimed, 0, resultBytes) };
      if (completed?.task.status === "in_review") return { completed, page: "Wait for the verdict: wait_for_change." };
      return { completed, page: claim_next ? nothingReady(view.state).join(" ") : undefined };
    });
  },
  text: ({ completed, page }) => [completed && outcomeText(completed), page].filter(Boolean).join("\n"),
});
