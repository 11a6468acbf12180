import type { VNode } from "preact";
import type { Request } from "../../../team/requests/state.ts";
import { act } from "../client.ts";
import { Does, Opens } from "../ui/controls.tsx";
import { Field, Form } from "../ui/form.tsx";
import { Prose } from "../ui/parts.tsx";

/** Only a request that its card shows whole can be approved with one click. */
export function fitsOnCard({ text }: Request): boolean {
  return text.length <= 120 && !/[\n\r\t]|\s\s/.test(text);
}

async function decide({ id, kind, member }: Request, approved: boolean, feedback?: string): Promise<string> {
  await act("approve", { request_id: id, approved, feedback });
  if (kind === "question") return approved ? "Answered." : "Declined to answer.";
  return `${approved ? "Approved" : "Rejected"} ${member}'s ${kind === "plan" ? "plan" : "request"}.`;
}

interface DecisionProps {
  request: Request;
  verb: "Answer" | "Approve" | "Reject";
  /** What the text field is for. */
  prompt: string;
}

function Decision({ request, verb, prompt }: DecisionProps): VNode {
  const { id, kind, member, text } = request;
  return (
    <Form
      title={kind === "question" ? `${verb} the workflow's question` : `${verb} ${member}'s ${kind}`}
      draft={`${verb} ${id}`}
      verb={verb}
      action={(typed) => decide(request, verb !== "Reject", typed("feedback"))}
    >
      <Prose text={text} isCode={kind === "permission"} />
      <Field name="feedback" title={prompt} rows={3} required={verb === "Answer"} />
    </Form>
  );
}

export function RequestActions({ request, isMoving }: { request: Request; isMoving?: boolean }): VNode {
  return (
    <>
      {request.kind === "question" ? (
        <Opens kind="primary" dialog={<Decision request={request} verb="Answer" prompt="Your answer" />}>
          Answer
        </Opens>
      ) : fitsOnCard(request) ? (
        <Does kind="primary" disabled={isMoving} action={() => decide(request, true)}>
          Approve
        </Does>
      ) : (
        <Opens kind="primary" dialog={<Decision request={request} verb="Approve" prompt="Anything to add" />}>
          Read and approve
        </Opens>
      )}
      <Opens dialog={<Decision request={request} verb="Reject" prompt="Why, or what to do instead" />}>Reject</Opens>
    </>
  );
}
