import type { VNode } from "preact";
import type { Request } from "../../../team/requests/state.ts";
import { USER } from "../../../team/roster/state.ts";
import type { StandingRule } from "../../../team/runs/settings.ts";
import { act } from "../client.ts";
import { useScene } from "../scene.ts";
import { Does, Opens } from "../ui/controls.tsx";
import { Field, Form } from "../ui/form.tsx";
import { Icon } from "../ui/icon.tsx";
import { Expandable, Prose } from "../ui/parts.tsx";

/** Only a request that its card shows whole can be approved with one click. */
export function fitsOnCard({ text }: Request): boolean {
  return text.length <= 120 && !/[\n\r\t]|\s\s/.test(text);
}

const nounOf = ({ kind }: Request): string => (kind === "plan" ? "plan" : "request");

async function decide(request: Request, approved: boolean, feedback?: string): Promise<string> {
  const { id, kind, member } = request;
  await act("approve", { request_id: id, approved, feedback });
  if (kind === "question") return approved ? "Answered." : "Declined to answer.";
  return `${approved ? "Approved" : "Rejected"} ${member}'s ${nounOf(request)}.`;
}

/** What a permission request says beyond the call itself. */
export function RequestFacts({ request: { reason, unsandboxed } }: { request: Request }): VNode | null {
  return reason || unsandboxed ? (
    <div class="request-facts">
      {unsandboxed && (
        <span class="tag" data-status="unsandboxed">
          <Icon name="warning" /> Outside any sandbox
        </span>
      )}
      {reason && <Expandable text={`Its reason: ${reason}`} />}
    </div>
  ) : null;
}

function AlwaysAllow({ id, rule }: { id: string; rule: StandingRule }): VNode {
  return (
    <Form title="Always allow this?" verb="Always allow" action={() => act("always_allow", { request_id: id })}>
      <p>
        From now on, every {rule.cli} teammate of this team may{" "}
        {rule.host ? "reach this host" : "run exactly this command, outside any sandbox,"} without asking:
      </p>
      <Prose text={rule.host ?? rule.command ?? ""} isCode />
    </Form>
  );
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
      title={kind === "question" ? `${verb} the workflow's question` : `${verb} ${member}'s ${nounOf(request)}`}
      draft={`${verb} ${id}`}
      verb={verb}
      action={(typed) => decide(request, verb !== "Reject", typed("feedback"))}
    >
      <Prose text={text} isCode={kind === "permission"} />
      <RequestFacts request={request} />
      <Field name="feedback" title={prompt} rows={3} required={verb === "Answer"} />
    </Form>
  );
}

export function RequestActions({ request, isMoving }: { request: Request; isMoving?: boolean }): VNode {
  const { me } = useScene();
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
      {request.rule && me.name === USER && (
        <Opens dialog={<AlwaysAllow id={request.id} rule={request.rule} />}>Always</Opens>
      )}
      <Opens dialog={<Decision request={request} verb="Reject" prompt="Why, or what to do instead" />}>Reject</Opens>
    </>
  );
}
