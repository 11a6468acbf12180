import { randomBytes } from "node:crypto";
import { endKilledWorkflows } from "../journal/killed-workflows.ts";
import { LIMITS } from "../team/limits.ts";
import { messageOf, Refusal } from "../team/refusal.ts";
import { subject } from "../team/subjects.ts";
import { excerpt } from "../team/text.ts";
import { endRun, runToResume } from "../team/workflows/rules.ts";
import { workflowLock } from "../team/workflows/state.ts";
import type { Session } from "../tools/session.ts";
import type { Workflow } from "./api.ts";
import { Attempt, INTERRUPTED } from "./attempt.ts";
import { contextOf } from "./context.ts";
import { type WorkerLimits, Workers } from "./workers.ts";

export interface RunOptions extends WorkerLimits {
  name: string;
  /** What `resume` finds the run by. */
  file?: string;
  args: string[];
  resume?: boolean;
  /** Ends the run with its reason. */
  signal: AbortSignal;
  say(line: string): void;
}

async function begin(session: Session, options: RunOptions): Promise<{ run: Attempt; args: string[] }> {
  const { team, cwd } = session;
  const { name, file, resume, say } = options;
  await endKilledWorkflows(team);
  const earlier = resume && file ? await session.read((view) => runToResume(view, file, cwd, options.args)) : undefined;
  const workflow_id = earlier?.workflow_id ?? `wf-${randomBytes(4).toString("hex")}`;
  const args = earlier && options.args.length === 0 ? earlier.args : options.args;
  // It is kept until the journal is closed.
  const hold = await team.store.tryLock(workflowLock(workflow_id), { isTemporary: true });
  if (!hold)
    throw new Refusal("WORKFLOW_RUNNING", `Run ${workflow_id} is still under way.`, "Wait for it, or stop it.");
  await session.write((draft) => draft.emit({ type: "workflow.started", workflow_id, name, file, cwd, args }));
  const run = new Attempt(workflow_id, session, await team.history(subject.workflow(workflow_id)), say);
  hold.lost?.addEventListener("abort", () => run.stop(INTERRUPTED));
  say(
    earlier
      ? `Resuming ${name} as ${workflow_id}. Steps finished: ${run.finishedBefore}`
      : `Running ${name} as ${workflow_id}`,
  );
  return { run, args };
}

/** Resolves to what the workflow returns. However it ends, no worker is left by then. */
export async function runWorkflow(session: Session, workflow: Workflow, options: RunOptions): Promise<unknown> {
  const { run, args } = await begin(session, options);
  const { signal } = options;
  const context = contextOf(run, new Workers(run, options), args);
  const outcome = await new Promise<{ value: unknown } | { error: unknown }>((resolve) => {
    run.signal.addEventListener("abort", () => resolve({ error: run.signal.reason }));
    signal.addEventListener("abort", () => resolve({ error: signal.reason }));
    if (signal.aborted) return resolve({ error: signal.reason });
    Promise.resolve(context)
      .then(workflow)
      .then(
        (value) => resolve({ value }),
        (error: unknown) => resolve({ error }),
      );
  });
  run.stop(INTERRUPTED);
  const cutShort = await run.stopped();
  if ("value" in outcome) {
    if (cutShort > 0) options.say(`Steps stopped because the workflow returned without awaiting them: ${cutShort}`);
    await run.write((draft) => endRun(draft, run.id, { outcome: "completed" }));
    return outcome.value;
  }
  const error = excerpt(messageOf(outcome.error), LIMITS.note);
  await run.write((draft) =>
    endRun(draft, run.id, outcome.error === INTERRUPTED ? { outcome: "interrupted" } : { outcome: "failed", error }),
  );
  throw outcome.error;
}
