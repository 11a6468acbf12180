import type { ComponentChildren, FunctionComponent, VNode } from "preact";
import type { TaskFile } from "../../../tools/board/task-file.ts";
import { useQuery } from "../client.ts";
import { plain } from "../format.ts";
import { useScene } from "../scene.ts";
import { Dialog } from "../ui/dialog.tsx";
import { Problem, Status, Who } from "../ui/parts.tsx";

/** Where the task stands, and who has it. */
export function TaskFacts({ task, children }: { task: TaskFile["task"]; children?: ComponentChildren }): VNode {
  return (
    <p class="facts">
      <Status of={task.escalated ? "escalated" : task.status} />
      {task.assignee ? <Who name={task.assignee} /> : <span class="muted">Unassigned</span>}
      {children}
    </p>
  );
}

interface TaskDialogProps {
  id: string;
  kind: "drawer" | "page";
  Content: FunctionComponent<TaskFile>;
  onClose(): void;
}

/** A dialog that follows one task. */
export function TaskDialog({ id, kind, Content, onClose }: TaskDialogProps): VNode {
  const { at, seq } = useScene();
  const { data, error } = useQuery<TaskFile>("task", { id, at }, seq);
  const title = (
    <>
      <span class="id">{id}</span> {data && plain(data.task.title)}
    </>
  );
  return (
    <Dialog kind={kind} title={title} onClose={onClose}>
      <Problem error={error} />
      {data && <Content {...data} />}
    </Dialog>
  );
}
