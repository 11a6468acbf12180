import * as z from "zod";
import type { Draft, View } from "../team/draft.ts";
import { isIsolated, tasksInHand } from "../team/landing/lookup.ts";
import { LIMITS } from "../team/limits.ts";
import { text } from "../team/parse.ts";
import { Refusal } from "../team/refusal.ts";
import type { Member } from "../team/roster/state.ts";
import { goOnWhileLanding } from "../team/schedule/go-on.ts";
import { isWorker } from "../team/schedule/state.ts";
import type { TeamState } from "../team/state.ts";
import { type Completion, completable, completeTask } from "../team/tasks/complete.ts";
import type { Outcome } from "../team/tasks/finish.ts";
import { knownTask } from "../team/tasks/lookup.ts";
import { claimTask as claim, claimNext } from "../team/tasks/start.ts";
import type { Task } from "../team/tasks/task.ts";
import { prepareFolder } from "../worktrees/mail.ts";
import { handInWork, uncommittedNotice } from "./hand-in.ts";
import { outcomeOnceLanded } from "./landing.ts";
import { detailOf, detailPage, outcomeText, type TaskDetail } from "./task-text.ts";
import { type Call, defineTool } from "./tool.ts";

export interface Claim {
  /** The task that was completed, or sent to review. */
  completed?: Outcome;
  /** The task now held. */
  claimed?: TaskDetail;
  /** That task's text, or why there is none. */
  page?: string;
  /** What the caller must know of its folder: files that Crewline changed there, or work that it lacks. */
  folder?: string;
}

/** A launched member is woken by its supervisor, so for it a wait is only a wasted request. */
function howToWait({ words }: View, me: Member | undefined): string {
  return me?.run ? words.endYourTurn : "Call wait_for_change.";
}

function nothingReady(view: View, me: Member | undefined): [cause: string, nextStep: string] {
  const { size } = view.state.board;
  return [size === 0 ? "No task is open." : `None of the ${size} open tasks is for you now.`, howToWait(view, me)];
}

function nextOrHeld(draft: Draft, me: Member): Task {
  const task = claimNext(draft, me) ?? tasksInHand(draft.state, me.name)[0];
  if (!task) throw new Refusal("TASK_NOT_FOUND", ...nothingReady(draft, me));
  return task;
}

interface Completing {
  task_id?: string;
  note?: string;
  message?: string;
  paths?: string[];
  claim_next?: boolean;
}

/** Whether completing takes nothing but the journal, as it does in the shared folder of a team with no check. */
function isInstant({ settings, landing }: TeamState, me: Member): boolean {
  return !settings.check_command && !isIsolated(me) && landing.branches.length === 0;
}

/** Completes a task. Unless that lands it later, the next one is claimed in the same transaction. */
async function complete(call: Call, args: Completing): Promise<{ completed: Outcome; next?: Task; notice?: string }> {
  const { session } = call;
  const { task_id, note = "", message, paths, claim_next } = args;
  const due = (await session.peek(({ state }, me) => isInstant(state, me)))
    ? undefined
    : await session.read((view, me) => ({ author: me, task: completable(view, me, task_id) }));
  const record = (completion: Completion): Promise<{ outcome: Outcome; next?: Task }> =>
    session.write((draft, me) => {
      const outcome = completeTask(draft, me, due?.task.id ?? task_id, completion);
      return {
        outcome,
        next: claim_next ? (claimNext(draft, me) ?? goOnWhileLanding(draft, me, outcome.task)) : undefined,
      };
    });
  const { outcome, next } = await (due
    ? handInWork(call, due.author, due.task, { note, message, paths }, record)
    : record({ note }));
  if (next || outcome.task.status !== "landing")
    return { completed: outcome, next, notice: due && (await uncommittedNotice(session, due.author)) };

  const completed = await outcomeOnceLanded(call, outcome);
  if (completed.task.assignee && completed.task.status !== "completed") return { completed };
  // The work has landed, whatever becomes of this. A task that was handed out meanwhile counts as the next.
  const held = (state: TeamState, me: Member): Task | undefined => state.board.activeOf(me.name)[0];
  const claiming = claim_next
    ? session.write((draft, me) => claimNext(draft, me) ?? held(draft.state, me))
    : session.peek(({ state }, me) => held(state, me));
  return { completed, next: await claiming.catch(() => undefined) };
}

/** What to do now, for a caller that has completed a task and holds no new one. */
function nextStep(view: View, name: string, { id, status }: Task, wantsNext: boolean | undefined): string | undefined {
  const { state, words } = view;
  const me = state.members.get(name);
  if (status === "in_review") return `It is with its reviewers. ${howToWait(view, me)}`;
  if (status === "landing") return words.stillLanding;
  if (status === "in_progress") return words.cameBack(id);
  return wantsNext ? nothingReady(view, me).join(" ") : undefined;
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
    message: text(LIMITS.note).optional(),
    paths: z.array(text(LIMITS.path)).max(1_000).optional(),
  }),
  scope: "member",
  effect: "adds",
  async run(call, { status, ...given }): Promise<Claim> {
    const { session, resultBytes } = call;
    const isHandedTasks = await session.peek(({ state }, me) => isWorker(state, me.name));
    const args = { ...given, claim_next: given.claim_next ?? isHandedTasks };
    const done = status === "completed" ? await complete(call, args) : undefined;
    const task = done
      ? done.next
      : await session.write((draft, me) => (args.task_id ? claim(draft, me, args.task_id) : nextOrHeld(draft, me)));
    const completed = done && {
      ...done.completed,
      // What else is ready is the scheduler's to hand out, and naming it would invite a worker to claim it.
      unblocked: isHandedTasks ? [] : done.completed.unblocked.filter((id) => id !== task?.id),
    };
    const hasWork = task !== undefined || completed?.task.status === "in_progress";
    const news = hasWork ? await prepareFolder(session.team, session.identity.name, false) : [];
    const folder = [done?.notice ?? [], news ?? []].flat().join("\n") || undefined;
    // The commit stands from here on, so this read must not be one that can refuse the caller.
    return session.team.peek((view) => {
      // Getting the folder ready takes a while, and the task may have been taken away meanwhile.
      const claimed = task && detailOf(view, news ? knownTask(view, task.id) : task);
      if (!claimed)
        return {
          completed,
          folder,
          page: completed && nextStep(view, session.identity.name, completed.task, args.claim_next),
        };
      const meanwhile = completed?.task.status === "landing" ? `${view.words.landsMeanwhile}\n` : "";
      const page = meanwhile + detailPage(claimed, 0, resultBytes - Buffer.byteLength(meanwhile + (folder ?? "")));
      return { completed, claimed, folder, page };
    });
  },
  text: ({ completed, page, folder }) => [completed && outcomeText(completed), page, folder].filter(Boolean).join("\n"),
});
