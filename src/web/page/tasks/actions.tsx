import type { VNode } from "preact";
import { USER } from "../../../team/roster/state.ts";
import type { Card, TaskFile } from "../../frame.ts";
import { act, useQuery } from "../client.ts";
import { type Scene, useScene } from "../scene.ts";
import { Does, Opens } from "../ui/controls.tsx";
import { Dialog, Field, Form } from "../ui/dialog.tsx";
import { Problem, Prose } from "../ui/parts.tsx";
import { Votes } from "./votes.tsx";

// These only decide what to offer. The rules decide what is allowed.

function rulesOn({ me, isOperator }: Scene, { escalated, assignee }: Card): boolean {
  return escalated && isOperator && (assignee !== me.name || me.name === USER);
}

export function isMineToJudge(scene: Scene, card: Card): boolean {
  return card.status === "in_review" && (rulesOn(scene, card) || card.awaits.includes(scene.me.name));
}

const VERDICTS = [
  ["", "Choose one"],
  ["pass", "Pass"],
  ["fail", "Send back"],
] as const;

function Review({ card }: { card: Card }): VNode | null {
  const scene = useScene();
  const { data, error } = useQuery<TaskFile>("task", { id: card.id });
  if (!data) {
    return error ? (
      <Dialog title={`Review ${card.id}`} onClose={() => scene.ask()}>
        <Problem error={error} />
      </Dialog>
    ) : null;
  }
  const { task } = data;
  const isInspector = task.reviewers.some(({ name, role }) => name === scene.me.name && role === "inspector");
  return (
    <Form
      title={`Review ${task.id}: ${task.title}`}
      verb="Submit review"
      action={async (typed) => {
        await act("verify_task", { task_id: task.id, decision: typed("decision"), feedback: typed("feedback") });
        return `Recorded your review of ${task.id}.`;
      }}
    >
      {task.note && <Prose text={`${task.assignee} reports: ${task.note}`} />}
      {task.change && <Prose text={task.change} isCode />}
      {task.votes.length > 0 && <Votes task={task} />}
      {isInspector && !rulesOn(scene, card) ? (
        <Field name="decision" title="Score" hint="From 0 to 1" required />
      ) : (
        <Field name="decision" title="Verdict" options={VERDICTS} required />
      )}
      <Field name="feedback" title="Feedback" rows={4} />
    </Form>
  );
}

function Complete({ id }: { id: string }): VNode {
  return (
    <Form
      title={`Complete ${id}`}
      verb="Complete"
      action={async (typed) => {
        await act("claim_task", { task_id: id, status: "completed", note: typed("note") });
        return `Handed in ${id}.`;
      }}
    >
      <Field name="note" title="Note" hint="What reviewers and later tasks need to know" rows={5} />
    </Form>
  );
}

function Plan({ id }: { id: string }): VNode {
  return (
    <Form
      title={`Plan ${id}`}
      verb="Submit plan"
      action={async (typed) => {
        await act("submit_plan", { task_id: id, plan: typed("plan") });
        return `The plan for ${id} waits for approval.`;
      }}
    >
      <Field name="plan" title="Plan" rows={8} required />
    </Form>
  );
}

/** The viewer's own next step on a task, if there is one. */
export function TaskActions({ task }: { task: Card }): VNode | null {
  const scene = useScene();
  const { id, status, assignee } = task;
  const step = (title: string, dialog: VNode): VNode => (
    <Opens kind="primary" dialog={dialog}>
      {title}
    </Opens>
  );
  if (isMineToJudge(scene, task)) return step("Review", <Review card={task} />);
  if ((assignee ?? scene.me.name) !== scene.me.name) return null;
  if (status === "in_progress") return step("Complete", <Complete id={id} />);
  if (status === "planning") return step("Write a plan", <Plan id={id} />);
  if (status !== "pending") return null;
  return (
    <Does kind="primary" action={() => act("claim_task", { task_id: id }).then(() => `${id} is yours.`)}>
      Take it
    </Does>
  );
}
