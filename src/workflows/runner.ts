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

async function begin(session: Session, options: RunOptions): Promise<{ attempt: Attempt; args: string[] }> {
  const { team, cwd } = session;
  const { name, file, resume, say } = options;
  await endKilledWorkflows(team);
  const earlier = resume && file ? await session.read((view) => runToResume(view, file, cwd, options.args)) : undefined;
  const workflow_id = earlier?.workflow_id ?? `wf-${randomBytes(4).toString("hex")}`;
  const args = earlier && options.args.length === 0 ? earlier.args : options.args;
  // This lock shows that the run is alive. It is released when the journal is closed.
  const lock = await team.store.tryLock(workflowLock(workflow_id), { isTemporary: true });
  if (!lock)
    throw new Refusal("WORKFLOW_RUNNING", `Run ${workflow_id} is still under way.`, "Wait for it, or stop it.");
  await session.write((draft) => draft.emit({ type: "workflow.started", workflow_id, name, file, cwd, args }));
  const attempt = new Attempt(workflow_id, session, await team.history(subject.workflow(workflow_id)), say);
  lock.lost?.addEventListener("abort", () => attempt.stop(INTERRUPTED));
  say(
    earlier
      ? `Resuming ${name} as ${workflow_id}. Steps finished: ${attempt.finishedBefore}`
      : `Running ${name} as ${workflow_id}`,
  );
  return { attempt, args };
}

/** Resolves to what the workflow returns. However it ends, no worker is left by then. */
export async function runWorkflow(session: Session, workflow: Workflow, options: RunOptions): Promise<unknown> {
  const { attempt, args } = await begin(session, options);
  const { signal } = options;
  const context = contextOf(attempt, new Workers(attempt, options), args);
  const outcome = await new Promise<{ value: unknown } | { error: unknown }>((resolve) => {
    attempt.signal.addEventListener("abort", () => resolve({ error: attempt.signal.reason }));
    signal.addEventListener("abort", () => resolve({ error: signal.reason }));
    if (signal.aborted) return resolve({ error: signal.reason });
    Promise.resolve(context)
      .then(workflow)
      .then(
        (value) => resolve({ value }),
        (error: unknown) => resolve({ error }),
      );
  });
  attempt.stop(INTERRUPTED);
  const cutShort = await attempt.stopped();
  if ("value" in outcome) {
    if (cutShort > 0) options.say(`Steps stopped because the workflow returned without awaiting them: ${cutShort}`);
    await attempt.write((draft) => endRun(draft, attempt.id, { outcome: "completed" }));
    return outcome.value;
  }
  const error = excerpt(messageOf(outcome.error), LIMITS.note);
  await attempt.write((draft) =>
    endRun(
      draft,
      attempt.id,
      outcome.error === INTERRUPTED ? { outcome: "interrupted" } : { outcome: "failed", error },
    ),
  );
  throw outcome.error;
}
