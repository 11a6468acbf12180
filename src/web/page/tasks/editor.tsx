import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { isHandedIn, isOpen, type Task } from "../../../team/tasks/task.ts";
import { splitList } from "../../../team/text.ts";
import type { Revision, TaskFile } from "../../../tools/board/task-file.ts";
import { act, Refused, read } from "../client.ts";
import { label } from "../format.ts";
import { deedOf } from "../history/summary.ts";
import { presentNames, useScene } from "../scene.ts";
import type { Options } from "../ui/controls.tsx";
import { Field, Form, type Typed, useRestored } from "../ui/form.tsx";
import { Prose } from "../ui/parts.tsx";
import { FIELD_TITLES } from "../wording.ts";
import { FIELDS, type FieldName, isList, merge, type Texts, textsOf, textsOfTask } from "./edits.ts";

const titleOf = (field: string): string => FIELD_TITLES[field] ?? label(field);

function TaskFields({ task }: { task?: Task }): VNode {
  const scene = useScene();
  const texts = textsOfTask(task);
  const field = (name: FieldName): { name: string; title: string; value: string } => ({
    name,
    title: titleOf(name),
    value: texts[name],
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
  function create(typed: Typed, key: string): Promise<string> {
    const task = {
      title: typed("title"),
      content: typed("content"),
      assignee: typed("assignee"),
      depends_on: splitList(typed("depends_on")),
      write_scopes: splitList(typed("write_scopes")),
      reviewers: splitList(typed("reviewers")),
    };
    return act("create_task", { tasks: [task], key });
  }
  return (
    <Form title="New task" verb="Create task" action={create}>
      <TaskFields />
    </Form>
  );
}

/** The task as it stood when editing began. */
interface Base {
  revision: number;
  texts: Texts;
}

/** The base is kept with the draft, which may be taken up again after the task has changed. */
function BaseField({ task }: { task: Task }): VNode {
  const base: Base = { revision: task.revision, texts: textsOfTask(task) };
  return <input type="hidden" name="base" value={useRestored("base") ?? JSON.stringify(base)} />;
}

function whatWasDone({ by, type, fields }: Revision): string {
  if (type === "task.edited") return `${by} changed ${fields.map(titleOf).join(", ")}.`;
  return `${by}: ${deedOf({ type })}.`;
}

/** Why a task cannot be edited as it stands, if it cannot. */
function obstacleTo(task: Task): string | undefined {
  if (task.status === "deleted") return "It has been deleted. Copy what you need into a new task.";
  if (!isOpen(task)) return `It is now ${task.status}. Saving reopens it.`;
  if (!isHandedIn(task)) return undefined;
  return "It has been handed in, and can be edited only if it is sent back. Escape closes this form and keeps your text.";
}

interface ConflictProps {
  base: Base;
  newer: TaskFile;
  clashes: FieldName[];
}

const choiceName = (field: FieldName, { revision }: Task): string => `${field} at ${revision}`;

function Conflict({ base, newer: { task, revisions }, clashes }: ConflictProps): VNode {
  const theirs = textsOfTask(task);
  const changed = FIELDS.filter((field) => theirs[field] !== base.texts[field]);
  const choices = (field: FieldName): Options => [
    ["", "Choose one"],
    ["mine", "Keep mine"],
    ["theirs", "Keep theirs"],
    ...(field === "content" ? ([["both", "Keep both, theirs first"]] as const) : []),
  ];
  return (
    <div class="callout" role="alert">
      <strong>Not saved: {task.id} changed while you were editing.</strong>
      <Prose text={revisions.slice(base.revision).map(whatWasDone).join("\n")} />
      {changed.map((field) => (
        <Prose key={field} text={`${titleOf(field)} is now: ${theirs[field] || "empty"}`} />
      ))}
      {clashes.map((field) => (
        <Field
          key={choiceName(field, task)}
          name={choiceName(field, task)}
          title={`You both changed: ${titleOf(field)}`}
          options={choices(field)}
          required
        />
      ))}
      <p>
        {obstacleTo(task) ??
          `What you typed is still here. Saving again keeps their other changes${changed.some(isList) ? ", also to the lists" : ""}.`}
      </p>
    </div>
  );
}

export function EditTask({ task }: { task: Task }): VNode {
  const { isOperator } = useScene();
  const [conflict, setConflict] = useState<ConflictProps>();
  const latest = conflict?.newer.task;
  const mustReopen = latest !== undefined && !isOpen(latest);

  async function save(typed: Typed): Promise<string | undefined> {
    const base: Base = JSON.parse(typed("base"));
    const mine = textsOf((field) => (field === "assignee" && !isOperator ? base.texts.assignee : typed(field)));
    const showConflict = (newer: TaskFile): undefined =>
      void setConflict({ base, newer, clashes: merge(base.texts, mine, textsOfTask(newer.task), () => "").clashes });
    const theirs = latest ? textsOfTask(latest) : base.texts;
    const { edits, clashes } = merge(base.texts, mine, theirs, (field) => typed(choiceName(field, latest ?? task)));
    if (conflict && clashes.length > 0) return showConflict(conflict.newer);
    if (Object.keys(edits).length === 0) return `Left ${task.id} as it is.`;
    const list = (text: string | undefined): string[] | undefined => (text === undefined ? undefined : splitList(text));
    try {
      await act("update_task", {
        task_id: task.id,
        expected_revision: (latest ?? base).revision,
        title: edits.title,
        // An empty string would count as no change. A blank is trimmed to nothing.
        content: edits.content?.padEnd(1),
        depends_on: list(edits.depends_on),
        write_scopes: list(edits.write_scopes),
        assignee: edits.assignee,
        action: mustReopen ? "reopen" : edits.assignee === "" ? "release" : undefined,
      });
      return `Saved ${task.id}.`;
    } catch (error) {
      if (!(error instanceof Refused && error.code === "TEAM_TASK_STALE_REVISION")) throw error;
      return showConflict(await read<TaskFile>("task", { id: task.id }));
    }
  }

  return (
    <Form title={`Edit ${task.id}`} verb={mustReopen ? "Reopen and save" : "Save"} action={save}>
      <BaseField task={task} />
      <TaskFields task={task} />
      {conflict && <Conflict {...conflict} />}
    </Form>
  );
}
