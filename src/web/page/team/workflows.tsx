import type { VNode } from "preact";
import type { ActiveStep, Phase, WorkflowRun } from "../../../team/workflows/state.ts";
import { act } from "../client.ts";
import { count, dotted, plain, spending } from "../format.ts";
import { useScene } from "../scene.ts";
import { Opens } from "../ui/controls.tsx";
import { Form } from "../ui/form.tsx";
import { Empty, Expandable, Prose, Status, When } from "../ui/parts.tsx";
import { withoutCodes } from "../wording.ts";
import { RequestActions } from "./requests.tsx";

function Step({ step }: { step: ActiveStep }): VNode {
  const question = useScene().requests.find(({ id }) => id === step.request_id);
  return (
    <li class="step">
      <Status of={question ? "waiting_for_approval" : "running"}>{question ? "Asks you" : step.cli}</Status>
      <span class="grow">{step.label}</span>
      {question ? <RequestActions request={question} /> : <When time={step.since} />}
    </li>
  );
}

function PhaseRow({ phase, steps }: { phase: Phase; steps: ActiveStep[] }): VNode {
  const { name, finished, failed } = phase;
  const title = name || "Steps";
  return (
    <li>
      <strong class="grow">{title}</strong>
      <span class="muted">
        {dotted(
          `${count(finished)} done`,
          steps.length > 0 && `${steps.length} running`,
          failed > 0 && `${failed} failed`,
        )}
      </span>
      <progress aria-label={title} value={finished} max={Math.max(finished + failed + steps.length, 1)} />
      {steps.length > 0 && (
        <ul class="steps">
          {steps.map((step) => (
            <Step key={step.step} step={step} />
          ))}
        </ul>
      )}
    </li>
  );
}

function StopRun({ run: { id, name } }: { run: WorkflowRun }): VNode {
  const dialog = (
    <Form
      title={`Stop ${name}?`}
      verb="Stop the run"
      kind="danger"
      action={() => act("stop_workflow", { workflow_id: id })}
    >
      <p>Its workers end. Finished steps are kept, and running it with --resume carries on.</p>
    </Form>
  );
  return (
    <Opens icon="stop" dialog={dialog}>
      Stop
    </Opens>
  );
}

function Run({ run }: { run: WorkflowRun }): VNode {
  const { id, name, status, since, phases, usage, last_log, error } = run;
  // A killed run never recorded that its steps ended.
  const active = status === "running" ? run.active : [];
  return (
    <li class="run" aria-label={name}>
      <header>
        <h3>{name}</h3>
        <span class="id">{id}</span>
        <Status of={status} />
        <span class="muted grow">{spending(usage)}</span>
        <When time={since} />
        {status === "running" && <StopRun run={run} />}
      </header>
      {phases.length > 0 && (
        <ul class="rows">
          {phases.map((phase) => (
            <PhaseRow key={phase.name} phase={phase} steps={active.filter((step) => step.phase === phase.name)} />
          ))}
        </ul>
      )}
      {run.failures?.map(({ label, error }, index) => (
        <div key={index} class="callout problem">
          <strong>Failed: {plain(label)}</strong>
          <Expandable text={withoutCodes(error)} />
        </div>
      ))}
      {last_log && <Prose text={last_log} isCode />}
      {error && <p class="callout problem prose">{plain(withoutCodes(error))}</p>}
    </li>
  );
}

export function WorkflowRuns(): VNode {
  const { workflows } = useScene();
  return workflows.length > 0 ? (
    <ul class="runs">
      {workflows.toReversed().map((run) => (
        <Run key={run.id} run={run} />
      ))}
    </ul>
  ) : (
    <Empty title="No workflow has run">
      <p>
        Start one with <code>crewline run FILE</code>. Its phases appear here, and its questions come to you.
      </p>
    </Empty>
  );
}
