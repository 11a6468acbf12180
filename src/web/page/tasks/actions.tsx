import type { VNode } from "preact";
import type { Card } from "../../../tools/board/frame.ts";
import { act } from "../client.ts";
import { goTo } from "../route.ts";
import { type Scene, useScene } from "../scene.ts";
import { Button, Does, Opens } from "../ui/controls.tsx";
import { Field, Form } from "../ui/form.tsx";

// These only decide what to offer. The rules decide what is allowed.

export function isMineToJudge({ needs }: Scene, id: string): boolean {
  return needs.some(({ kind, task_id }) => kind === "review" && task_id === id);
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
  if (isMineToJudge(scene, id)) {
    return (
      <Button kind="primary" onClick={() => goTo({ review: id, task: undefined })}>
        Review
      </Button>
    );
  }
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
