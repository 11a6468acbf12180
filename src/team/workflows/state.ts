import type { EventOf, TeamEvent } from "../events.ts";
import { SYSTEM } from "../roster/state.ts";
import { addUsage, type Usage } from "../runs/state.ts";
import type { TeamState } from "../state.ts";

const ENDED_RUNS_KEPT = 20;
const PHASES_KEPT = 50;
const FAILURES_KEPT = 10;

export interface ActiveStep {
  readonly step: string;
  readonly label: string;
  readonly phase: string;
  readonly cli?: string;
  readonly request_id?: string;
  readonly since: string;
}

export interface Phase {
  readonly name: string;
  readonly finished: number;
  readonly failed: number;
}

export interface FailedStep extends Pick<ActiveStep, "label" | "phase"> {
  readonly error: string;
}

/** How far a run's latest attempt has come. What its steps answered stays in the journal. */
export interface WorkflowRun {
  readonly id: string;
  readonly name: string;
  /** As recorded. Only `workflowStatus` can tell a running one from one that was killed. */
  readonly status: "running" | EventOf<"workflow.ended">["outcome"];
  /** When it got that status. */
  readonly since: string;
  readonly phases: readonly Phase[];
  readonly active: readonly ActiveStep[];
  /** The newest ones. */
  readonly failures?: readonly FailedStep[];
  readonly usage: Usage;
  /** An operator has stopped the run or the team, and the run has yet to end. */
  readonly mustStop?: true;
  readonly last_log?: string;
  readonly error?: string;
}

/** The runs under way and the newest ended ones, oldest first. */
export type Workflows = readonly WorkflowRun[];

export function initialWorkflows(): Workflows {
  return [];
}

/** Kept by the process that runs the workflow. */
export function workflowLock(id: string): string {
  return `workflow.${id}`;
}

export function workflowStatus(run: WorkflowRun, held: ReadonlySet<string>): WorkflowRun["status"] {
  return run.status === "running" && !held.has(workflowLock(run.id)) ? "interrupted" : run.status;
}

function started(runs: Workflows, { workflow_id: id, name, time }: EventOf<"workflow.started">): Workflows {
  const earlier = runs.find((run) => run.id === id);
  const others = runs.filter((run) => run !== earlier);
  const forgotten = new Set(others.filter(({ status }) => status !== "running").slice(0, -ENDED_RUNS_KEPT));
  const usage = earlier?.usage ?? { input_tokens: 0, output_tokens: 0, cost_usd: 0 };
  return [
    ...others.filter((run) => !forgotten.has(run)),
    { id, name, status: "running", since: time, phases: [], active: [], usage },
  ];
}

/** The run's phases with this one among them and, if `count` is given, one more step counted in it. */
function withPhase({ phases }: WorkflowRun, name: string, count?: "finished" | "failed"): readonly Phase[] {
  const isKnown = phases.some((phase) => phase.name === name);
  const all = isKnown ? phases : [...phases, { name, finished: 0, failed: 0 }].slice(-PHASES_KEPT);
  return all.map((phase) => (count && phase.name === name ? { ...phase, [count]: phase[count] + 1 } : phase));
}

function stepEnded(run: WorkflowRun, event: EventOf<"step.finished" | "step.failed">): Partial<WorkflowRun> {
  const usage = addUsage(run.usage, event.usage);
  const ended = run.active.find(({ step }) => step === event.step);
  if (!ended) return { usage };
  const { label, phase } = ended;
  const active = run.active.filter((step) => step !== ended);
  if (event.type === "step.finished") return { usage, active, phases: withPhase(run, phase, "finished") };
  const failures = [...(run.failures ?? []), { label, phase, error: event.error }].slice(-FAILURES_KEPT);
  return { usage, active, failures, phases: withPhase(run, phase, "failed") };
}

function changesOf(run: WorkflowRun, event: TeamEvent): Partial<WorkflowRun> {
  switch (event.type) {
    case "step.started": {
      const { step, label, phase, cli, request_id, time } = event;
      const active = [...run.active, { step, label, phase, cli, request_id, since: time }];
      return { active, phases: withPhase(run, phase) };
    }
    case "step.reused":
      return { phases: withPhase(run, event.phase, "finished") };
    case "step.finished":
    case "step.failed":
      return stepEnded(run, event);
    case "workflow.stop_requested":
      return run.status === "running" ? { mustStop: true } : {};
    case "step.stopped":
      return { usage: addUsage(run.usage, event.usage) };
    case "workflow.logged":
      return { last_log: event.text };
    case "workflow.ended":
      return { status: event.outcome, since: event.time, active: [], error: event.error, mustStop: undefined };
    default:
      return {};
  }
}

export function evolveWorkflows(state: TeamState, event: TeamEvent): void {
  // Crewline itself stops a team whose lead has gone, and a run needs no lead.
  if (event.type === "team.stopped" && event.actor !== SYSTEM) {
    state.workflows = state.workflows.map((run) => (run.status === "running" ? { ...run, mustStop: true } : run));
  }
  if (!("workflow_id" in event)) return;
  if ("usage" in event) state.runtime = { ...state.runtime, usage: addUsage(state.runtime.usage, event.usage) };
  state.workflows =
    event.type === "workflow.started"
      ? started(state.workflows, event)
      : state.workflows.map((run) => (run.id === event.workflow_id ? { ...run, ...changesOf(run, event) } : run));
}
