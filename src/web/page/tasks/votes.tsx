import type { VNode } from "preact";
import type { Task } from "../../../team/tasks/task.ts";
import { Prose, Status, Who } from "../ui/parts.tsx";

export function Votes({ task }: { task: Task }): VNode {
  return (
    <ul class="rows">
      {task.reviewers.map(({ name, role }) => {
        const { decision = "no_vote_yet", feedback } = task.votes.find(({ reviewer }) => reviewer === name) ?? {};
        return (
          <li key={name}>
            <Who name={name} />
            <span class="muted grow">{role}</span>
            <Status of={String(decision)} />
            {feedback && <Prose text={feedback} />}
          </li>
        );
      })}
    </ul>
  );
}
