import type { VNode } from "preact";
import type { TeamEvent } from "../../../team/events.ts";
import { isHandedIn, isOpen, isWaiting, type Task } from "../../../team/tasks/task.ts";
import type { Card } from "../../../tools/board/frame.ts";
import type { TaskFile } from "../../../tools/board/task-file.ts";
import { act } from "../client.ts";
import { count, label, plain } from "../format.ts";
import { deedOf, summaryOf } from "../history/summary.ts";
import { goTo } from "../route.ts";
import { useScene } from "../scene.ts";
import { RequestActions } from "../team/requests.tsx";
import { Button, Does, Opens } from "../ui/controls.tsx";
import { Form } from "../ui/form.tsx";
import { Icon } from "../ui/icon.tsx";
import { Expandable, Part, Prose, Status, TaskLink, Text, When } from "../ui/parts.tsx";
import { TaskActions } from "./actions.tsx";
import { EditTask } from "./editor.tsx";
import { Feedback } from "./feedback.tsx";
import { TaskDialog, TaskFacts } from "./task-dialog.tsx";
import { Votes } from "./votes.tsx";

function Related({ title, tasks }: { title: string; tasks: Pick<Card, "id" | "title" | "status">[] }): VNode | null {
  return tasks.length > 0 ? (
    <Part title={title}>
      <ul class="rows">
        {tasks.map((task) => (
          <li key={task.id}>
            <TaskLink id={task.id} />
            <span class="grow">{plain(task.title)}</span>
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
            <strong>{event.actor}</strong> · {label(deedOf(event))}
          </span>
          <When time={event.time} />
          <div class="muted said">
            <Expandable text={summaryOf(event)} />
          </div>
        </li>
      ))}
    </ol>
  );
}

function Management({ task }: { task: Task }): VNode {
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
  const lost = isHandedIn(task)
    ? `This takes it from ${task.assignee}, calls off its ${task.status === "landing" ? "landing" : "review"} and discards its ${count(task.votes.length, "vote")}.`
    : `${task.assignee} is told to stop work on it, and it goes back on the board.`;
  return isOpen(task) ? (
    <>
      {!isHandedIn(task) && <Opens dialog={<EditTask task={task} />}>Edit</Opens>}
      {task.assignee && isWaiting(task) && <Does action={change("release", "Released")}>Release</Does>}
      {task.assignee && !isWaiting(task) && ending("Release", change("release", "Released"), lost)}
      {ending("Cancel", change("cancel", "Cancelled"), "Tasks that wait for it will go ahead without its work.")}
    </>
  ) : (
    <>
      <Does action={change("reopen", "Reopened")}>Reopen</Does>
      {ending("Delete", change("delete", "Deleted"), "It leaves the board for good. Its events stay in the journal.")}
    </>
  );
}

function Details({ task, card, dependents, rounds, history }: TaskFile): VNode {
  const { requests, me, isOperator } = useScene();
  const plan = requests.find(
    ({ kind, task_id, member }) => kind === "plan" && task_id === task.id && member !== me.name,
  );
  const mayChange = isOperator || (task.assignee ?? task.created_by) === me.name;
  return (
    <div class="details">
      <TaskFacts task={task} />
      {task.status !== "deleted" && (
        <div class="buttons">
          <TaskActions task={card} />
          {(!isWaiting(task) || rounds.length > 0) && (
            <Button icon="changes" onClick={() => goTo({ review: task.id, task: undefined })}>
              Changes
            </Button>
          )}
          {mayChange && <Management task={task} />}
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
      {task.feedback && (
        <Part title="Feedback">
          <Feedback
            text={task.feedback}
            didNotLand={rounds.findLast(({ feedback }) => feedback === task.feedback)?.didNotLand}
          />
        </Part>
      )}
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
      <Related title="Needed by" tasks={dependents} />
      {history.length > 0 && (
        <Part title="History">
          <History events={history} />
        </Part>
      )}
    </div>
  );
}

export function TaskDrawer({ id }: { id: string }): VNode {
  return <TaskDialog id={id} kind="drawer" Content={Details} onClose={() => goTo({ task: undefined })} />;
}
