import type { VNode } from "preact";
import type { MemberView } from "../../../tools/list-members.ts";
import { act } from "../client.ts";
import { useScene } from "../scene.ts";
import { Opens } from "../ui/controls.tsx";
import { Check, Field, Form } from "../ui/form.tsx";

function Interrupt({ name }: { name: string }): VNode {
  return (
    <Form
      title={`Interrupt ${name}`}
      verb="Interrupt"
      action={(typed) => act("interrupt_member", { name, message: typed("message") })}
    >
      <p>This ends its turn and the commands it is running. It keeps its tasks and mail.</p>
      <Field name="message" title="What it should do instead" hint="Optional" rows={3} />
    </Form>
  );
}

function ShutDown({ name }: { name: string }): VNode {
  return (
    <Form
      title={`Shut down ${name}?`}
      verb="Shut down"
      kind="danger"
      action={(typed) => act("shutdown_member", { name, force: !!typed("force") })}
    >
      <p>It leaves the team, and its tasks go back on the board. Launching the name again brings it back.</p>
      <Check name="force" title="Do not let it finish its step" />
    </Form>
  );
}

function isLaunched({ cli, status }: MemberView): boolean {
  return cli !== undefined && status !== "shut_down";
}

/** An operator's controls for a teammate that Crewline launched. */
export function Steering({ member }: { member: MemberView }): VNode | null {
  const { name, status } = member;
  if (!useScene().isOperator || !isLaunched(member)) return null;
  const mayBeInTurn = status === "working" || status === "waiting_for_approval" || status === "rate_limited";
  return (
    <>
      {mayBeInTurn && (
        <Opens kind="quiet" icon="pause" title={`Interrupt ${name}`} dialog={<Interrupt name={name} />} />
      )}
      <Opens kind="quiet" icon="power" title={`Shut down ${name}`} dialog={<ShutDown name={name} />} />
    </>
  );
}

export function StopTeam(): VNode | null {
  const { isOperator, members, workflows } = useScene();
  if (!isOperator || !(members.some(isLaunched) || workflows.some(({ status }) => status === "running"))) return null;
  const dialog = (
    <Form title="Stop the team?" verb="Stop the team" kind="danger" action={() => act("stop", {})}>
      <p>
        This ends every teammate's processes and every workflow run. Teammates keep their tasks and mail, and the next
        work resumes them. A run carries on with --resume.
      </p>
    </Form>
  );
  return (
    <Opens kind="quiet" icon="stop" dialog={dialog}>
      Stop all
    </Opens>
  );
}
