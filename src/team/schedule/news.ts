import type { Draft } from "../draft.ts";
import { notify } from "../mail/rules.ts";
import { isMail, type MailEvent } from "../mail/state.ts";
import { LEAD, SYSTEM, USER } from "../roster/state.ts";
import { launchedMembers } from "../runs/state.ts";
import type { TeamState } from "../state.ts";
import type { Task } from "../tasks/task.ts";
import { lines } from "../tasks/words.ts";
import { leftToLead } from "./offers.ts";

/** Those who hear how a task ends. The person reads the board, so is not mailed about each task. */
export function followersOf(task: Task): string[] {
  return [LEAD, task.created_by].filter((name) => name !== USER);
}

/** Whether the end of this task is the end of the job, or frees a task that only the lead can see to. */
function needsLead(state: TeamState, ended: Task): boolean {
  const freed = state.board.dependentsOf(ended.id).filter(({ status, assignee }) => status === "pending" && !assignee);
  return state.board.size === 0 || leftToLead(state, freed).length > 0;
}

/** The lead reads of most completions with its next news. A teammate that made the task may be waiting for it. */
export function reportCompletion(draft: Draft, task: Task): void {
  const { state, words } = draft;
  const isToMerge = state.board.size === 0 && state.landing.branches.some(({ undelivered }) => undelivered.length > 0);
  for (const name of new Set(followersOf(task))) {
    if (name === task.assignee) continue;
    const quiet = name === LEAD && !needsLead(state, task);
    const content = quiet
      ? words.completedInBrief(task)
      : lines(words.taskCompleted(task, state.board.size), name === LEAD && isToMerge ? words.readyToMerge : "");
    notify(draft, [name], { kind: "task-completed", task_id: task.id, content, quiet });
  }
}

/** No client has ever taken the lead's place, as in CI. */
function hasNoLead({ members }: TeamState): boolean {
  const lead = members.get(LEAD);
  return !lead?.seat && !lead?.tokenHash;
}

/** Notices that mean nothing to the person: they read the board, and the nudges are written for a model. */
const ONLY_FOR_A_MODEL = ["task-completed", "task-cancelled", "nudge"];

/** Launched teammates report to the lead. Where there is none, the person gets a copy of what would have woken it. */
export function forwardToPerson(draft: Draft): void {
  if (!hasNoLead(draft.state)) return;
  for (const event of draft.events.filter(isMail)) {
    const { to, quiet, actor } = event;
    if (quiet || !to.includes(LEAD) || to.includes(USER) || actor === USER) continue;
    if (event.type === "notice.sent" ? ONLY_FOR_A_MODEL.includes(event.kind) : event.broadcast) continue;
    if (launchedMembers(draft.state).length === 0 && draft.state.schedule.launches.length === 0) return;
    const content = event.type === "message.sent" ? draft.words.saidToLead(actor, event.content) : event.content;
    draft.emit({ type: "notice.sent", to: [USER], kind: "for-lead", content }, SYSTEM);
  }
}

/** Whether this mail of the person's is theirs to act on because the team has no lead. */
export function fallsToPerson(state: TeamState, event: MailEvent): boolean {
  const isCopy = event.type === "notice.sent" && event.kind === "for-lead";
  return isCopy || (hasNoLead(state) && !event.quiet && event.to.includes(LEAD));
}
