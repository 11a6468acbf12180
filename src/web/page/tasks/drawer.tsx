import type { ComponentChildren, VNode } from "preact";
import type { TeamEvent } from "../../../team/events.ts";
import { isOpen, type Task } from "../../../team/tasks/task.ts";
import type { Card, TaskFile } from "../../frame.ts";
import { act, useQuery } from "../client.ts";
import { label, plain } from "../format.ts";
import { summaryOf } from "../history/summary.ts";
import { goTo } from "../route.ts";
import { useScene } from "../scene.ts";
import { RequestActions } from "../team/requests.tsx";
import { Button, Does, Opens } from "../ui/controls.tsx";
import { Dialog, Form } from "../ui/dialog.tsx";
import { Icon } from "../ui/icon.tsx";
import { Problem, Prose, Status, TaskLink, When, Who } from "../ui/parts.tsx";
import { TaskActions } from "./actions.tsx";
import { EditTask } from "./editor.tsx";
import { Votes } from "./votes.tsx";

function Part({ title, children }: { title: string; children: ComponentChildren }): VNode {
  return (
    <section aria-label={title}>
      <h3>{title}</h3>
      {children}
    </section>
  );
}

function Text({ title, text }: { title: string; text: string }): VNode | null {
  return text ? (
    <Part title={title}>
      <Prose text={text} />
    </Part>
  ) : null;
}

function Related({ title, tasks }: { title: string; tasks: Pick<Card, "id" | "title" | "status">[] }): VNode | null {
  return tasks.length > 0 ? (
    <Part title={title}>
      <ul class="rows">
        {tasks.map((task) => (
          <li key={task.id}>
            <TaskLink id={task.id} />
            <span class="grow">{task.title}</span>
            <Status of={task.status} />
          </li>
        ))}
      </ul>
    </Part>
  ) : null;
}

function History({ events }: { events: TeamEvent[] }): VNode {
  return (
    <ol class="history">
      {events.map((event) => (
        <li key={event.seq}>
          <span class="grow">
            <strong>{event.actor}</strong> · {label(event.type.replace("task.", ""))}
          </span>
          <When time={event.time} />
          <p class="muted">{summaryOf(event)}</p>
        </li>
      ))}
    </ol>
  );
}

function Changes({ task }: { task: Task }): VNode {
  const { id, revision } = task;
  const change = (action: "release" | "reopen" | "cancel" | "delete", done: string) => (): Promise<string> =>
    act("update_task", { task_id: id, expected_revision: revision, action }).then(() => `${done} ${id}.`);
  const ending = (verb: string, action: () => Promise<string>, consequence: string): VNode => (
    <Opens
      dialog={
        <Form title={`${verb} ${id}?`} verb={`${verb} the task`} kind="danger" action={action}>
          <p>{consequence}</p>
        </Form>
      }
    >
      {verb} task
    </Opens>
  );
  return isOpen(task) ? (
    <>
      {task.status !== "in_review" && <Opens dialog={<EditTask task={task} />}>Edit</Opens>}
      {task.assignee && <Does action={change("release", "Released")}>Release</Does>}
      {ending("Cancel", change("cancel", "Cancelled"), "Tasks that wait for it will go ahead without its work.")}
    </>
  ) : (
    <>
      <Does action={change("reopen", "Reopened")}>Reopen</Does>
      {ending("Delete", change("delete", "Deleted"), "It leaves the board for good. Its events stay in the journal.")}
    </>
  );
}

function Details({ task, history }: TaskFile): VNode {
  const { tasks, requests, me, isOperator } = useScene();
  const card = tasks.find(({ id }) => id === task.id);
  const plan = requests.find(
    ({ kind, task_id, member }) => kind === "plan" && task_id === task.id && member !== me.name,
  );
  const mayChange = isOperator || (task.assignee ?? task.created_by) === me.name;
  return (
    <div class="details">
      <p class="facts">
        <Status of={task.escalated ? "escalated" : task.status} />
        {task.assignee ? <Who name={task.assignee} /> : <span class="muted">Unassigned</span>}
        <span class="muted">Revision {task.revision}</span>
      </p>
      {card && (
        <div class="buttons">
          <TaskActions task={card} />
          {mayChange && <Changes task={task} />}
          <Button kind="quiet" icon="graph" onClick={() => goTo({ view: "graph", focus: task.id, task: undefined })}>
            Show in graph
          </Button>
        </div>
      )}
      {task.warnings.map((warning) => (
        <p key={warning} class="callout">
          <Icon name="warning" /> {warning}
        </p>
      ))}
      <Text title="Description" text={task.content} />
      <Text title="Plan" text={task.plan} />
      {plan && (
        <div class="buttons">
          <RequestActions request={plan} />
        </div>
      )}
      <Text title="Report" text={task.note} />
      <Text title="Feedback" text={task.feedback} />
      {task.reviewers.length > 0 && (
        <Part title={task.review_round > 1 ? `Review, round ${task.review_round}` : "Review"}>
          <Votes task={task} />
        </Part>
      )}
      {task.write_scopes.length > 0 && (
        <Part title="Write scopes">
          <Prose text={task.write_scopes.join("\n")} isCode />
        </Part>
      )}
      <Related title="Depends on" tasks={task.prerequisites} />
      <Related title="Needed by" tasks={tasks.filter(({ depends_on }) => depends_on.includes(task.id))} />
      {history.length > 0 && (
        <Part title="History">
          <History events={history} />
        </Part>
      )}
    </div>
  );
}

export function TaskDrawer({ id }: { id: string }): VNode {
  const { at, seq } = useScene();
  const { data, error } = useQuery<TaskFile>("task", { id, at }, seq);
  const title = (
    <>
      <span class="id">{id}</span> {data && plain(data.task.title)}
    </>
  );
  return (
    <Dialog kind="drawer" title={title} onClose={() => goTo({ task: undefined })}>
      <Problem error={error} />
      {data && <Details {...data} />}
    </Dialog>
  );
}
