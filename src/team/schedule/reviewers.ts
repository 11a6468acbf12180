import type { Draft } from "../draft.ts";
import { notify } from "../mail/rules.ts";
import { announceAssignment } from "../tasks/start.ts";
import { isWaiting, silentReviewers } from "../tasks/task.ts";

/** A graph may name a member before it joins. It then hears, on joining, of what waits for it. */
export function briefNewcomers(draft: Draft): void {
  for (const event of draft.events.filter((each) => each.type === "member.joined")) {
    const { member } = event;
    if (draft.state.members.get(member)?.mailbox.last !== 0) continue;
    for (const task of draft.state.board.all()) {
      if (task.assignee === member && isWaiting(task)) announceAssignment(draft, task);
      const role = task.status === "in_review" && silentReviewers(task).find(({ name }) => name === member)?.role;
      if (!role) continue;
      const content = draft.words.reviewRequested(task, role);
      notify(draft, [member], { kind: "task-review-request", task_id: task.id, content });
    }
  }
}
