import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Task } from "../../../team/tasks/task.ts";
import { splitList } from "../../../team/text.ts";
import type { TaskFile } from "../../frame.ts";
import { act, Refused, request } from "../client.ts";
import { queryOf } from "../route.ts";
import { presentNames, useScene } from "../scene.ts";
import { Field, Form, type Typed } from "../ui/dialog.tsx";
import { Prose } from "../ui/parts.tsx";

const TITLES = {
  title: "Title",
  content: "Description",
  assignee: "Assignee",
  depends_on: "Depends on",
  write_scopes: "Write scopes",
};
type FieldName = keyof typeof TITLES;
const FIELDS = Object.keys(TITLES) as FieldName[];

/** A field's value as its control gives it back, so that one left alone does not count as changed. */
function textOf(task: Task | undefined, field: FieldName): string {
  const text = [task?.[field] ?? []].flat().join(", ");
  return text.replace(/\r\n?|\n/g, field === "content" ? "\n" : " ");
}

function TaskFields({ task }: { task?: Task }): VNode {
  const scene = useScene();
  const field = (name: FieldName): { name: string; title: string; value: string } => ({
    name,
    title: TITLES[name],
    value: textOf(task, name),
  });
  const names = presentNames(scene).map((name) => [name, name] as const);
  return (
    <>
      <Field {...field("title")} required />
      <Field {...field("content")} rows={5} hint="What to do, and how to tell that it is done" />
      <div class="field-grid">
        <Field {...field("depends_on")} hint="task-1, task-2" />
        <Field {...field("write_scopes")} hint="src/api, README.md" />
        {scene.isOperator && <Field {...field("assignee")} options={[["", "Anyone"], ...names]} />}
        {scene.isOperator && !task && <Field name="reviewers" title="Reviewers" hint="bob, carol:challenger" />}
      </div>
    </>
  );
}

export function NewTask(): VNode {
  function create(typed: Typed): Promise<string> {
    const task = {
      title: typed("title"),
      content: typed("content"),
      assignee: typed("assignee"),
      depends_on: splitList(typed("depends_on")),
      write_scopes: splitList(typed("write_scopes")),
      reviewers: splitList(typed("reviewers")),
    };
    return act("create_task", { tasks: [task] });
  }
  return (
    <Form title="New task" verb="Create task" action={create}>
      <TaskFields />
    </Form>
  );
}

function Conflict({ before, after }: { before: Task; after: Task }): VNode {
  const changed = FIELDS.filter((field) => textOf(before, field) !== textOf(after, field));
  return (
    <div class="callout" role="alert">
      <strong>
        Not saved: {after.updated_by ?? "someone"} changed {after.id} while you were editing.
      </strong>
      {before.status !== after.status && <Prose text={`It is now ${after.status.replace("_", " ")}.`} />}
      {changed.map((field) => (
        <Prose key={field} text={`${TITLES[field]} is now: ${textOf(after, field) || "empty"}`} />
      ))}
      <p>What you typed is still here. Save again to apply the fields that you changed on top.</p>
    </div>
  );
}

/** `task` is as it stood when editing began. */
export function EditTask({ task }: { task: Task }): VNode {
  const { isOperator } = useScene();
  const [newer, setNewer] = useState<Task>();

  async function save(typed: Typed): Promise<string> {
    const edited = (field: FieldName): string | undefined =>
      typed(field) === textOf(task, field) ? undefined : typed(field);
    const list = (field: FieldName): string[] | undefined =>
      edited(field) === undefined ? undefined : splitList(typed(field));
    const assignee = isOperator ? edited("assignee") : undefined;
    await act("update_task", {
      task_id: task.id,
      expected_revision: (newer ?? task).revision,
      title: edited("title"),
      // An empty string would count as no change. A blank is trimmed to nothing.
      content: edited("content")?.padEnd(1),
      depends_on: list("depends_on"),
      write_scopes: list("write_scopes"),
      ...(assignee === "" ? { action: "release" } : { assignee }),
    });
    return `Saved ${task.id}.`;
  }

  async function showConflict(error: unknown): Promise<undefined> {
    if (!(error instanceof Refused && error.code === "TEAM_TASK_STALE_REVISION")) throw error;
    const file: TaskFile = await (await request(`task?${queryOf({ id: task.id })}`)).json();
    setNewer(file.task);
  }

  return (
    <Form title={`Edit ${task.id}`} verb="Save" action={(typed) => save(typed).catch(showConflict)}>
      <TaskFields task={task} />
      {newer && <Conflict before={task} after={newer} />}
    </Form>
  );
}
