import type { Draft } from "../draft.ts";
import { notify } from "../mail/rules.ts";
import { openRequest } from "../requests/open.ts";
import type { Request } from "../requests/state.ts";
import type { Member } from "../roster/state.ts";
import { superiorOf } from "./guards.ts";
import { changeTask, knownTask, wrongState } from "./lookup.ts";
import { claimTask } from "./start.ts";
import type { Task } from "./task.ts";

function withdrawPlans(draft: Draft, isStale: (request: Request) => boolean): void {
  for (const request of [...draft.state.requests.values()]) {
    if (request.kind === "plan" && isStale(request)) draft.emit({ type: "request.withdrawn", request_id: request.id });
  }
}

/** Takes the task if need be. The new plan replaces any that is undecided. */
export function submitPlan(draft: Draft, me: Member, id: string, plan: string): { task: Task; request_id: string } {
  const held = claimTask(draft, me, id);
  if (held.status !== "planning") throw wrongState(held, "planned", "Get on with the work.");
  withdrawPlans(draft, (request) => request.task_id === id);
  const task = changeTask(draft, held, { type: "task.planned", plan });
  const request_id = openRequest(draft, { kind: "plan", member: me.name, text: plan, task_id: id });
  const content = draft.words.planSubmitted(task, request_id);
  notify(draft, [superiorOf(me.name)], { kind: "plan-request", task_id: id, content });
  return { task, request_id };
}

export function decidePlan(draft: Draft, request: Request, approved: boolean, feedback: string): void {
  const planning = knownTask(draft, request.task_id ?? "");
  const task = changeTask(draft, planning, { type: "task.plan_decided", approved, feedback });
  const content = approved ? draft.words.planApproved(task) : draft.words.planRejected(task);
  notify(draft, [task.assignee], { kind: approved ? "plan-approved" : "plan-rejected", task_id: task.id, content });
}

/** A plan cannot be decided once its author has stopped planning that task. */
export function withdrawStalePlans(draft: Draft): void {
  withdrawPlans(draft, (request) => {
    const task = draft.state.board.get(request.task_id ?? "");
    return task?.status !== "planning" || task.assignee !== request.member;
  });
}
