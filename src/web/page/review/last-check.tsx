import type { VNode } from "preact";
import { reviews } from "../../../team/tasks/task.ts";
import type { CheckResult } from "../../../tools/board/diffs.ts";
import type { TaskFile } from "../../../tools/board/task-file.ts";
import { useQuery } from "../client.ts";
import { useScene } from "../scene.ts";
import { Problem, Prose, Status, When } from "../ui/parts.tsx";

/** How the check last ended on the task's change. A failure shows its output unasked. */
export function LastCheck({ task, version }: { task: TaskFile["task"]; version: number }): VNode | null {
  const { me, isOperator, at } = useScene();
  const mayRead = isOperator || task.assignee === me.name || reviews(task, me.name);
  // Only the last run is kept, so a replay has none to show.
  const { data, error } = useQuery<CheckResult>(
    "check",
    mayRead && at === undefined ? { id: task.id } : undefined,
    version,
  );
  if (!data?.check) return <Problem error={error} />;
  const { time, failure, output } = data.check;
  return (
    <details key={time} class="file check-output" open={failure !== undefined}>
      <summary>
        <Status of={failure ? "fail" : "pass"}>The last check {failure ? `failed: it ${failure}` : "passed"}</Status>
        <When time={time} />
      </summary>
      <Prose text={output || "It printed nothing."} isCode />
    </details>
  );
}
