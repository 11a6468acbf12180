import { setMaxListeners } from "node:events";
import { Meter } from "../agents/meter.ts";
import type { Draft } from "../team/draft.ts";
import type { EventBody, TeamEvent } from "../team/events.ts";
import { LIMITS } from "../team/limits.ts";
import { messageOf, Refusal } from "../team/refusal.ts";
import { addUsage, type Usage } from "../team/runs/state.ts";
import { budgetReached, tokensOf } from "../team/runs/status.ts";
import type { TeamState } from "../team/state.ts";
import { excerpt, quote } from "../team/text.ts";
import type { Session } from "../tools/session.ts";
import { Progress } from "./progress.ts";
import { type Finished, Replay } from "./replay.ts";
import type { Reading } from "./shape.ts";

const LOG_BATCH_MS = 100;
const REFRESH_MS = 200;

export const INTERRUPTED = new Refusal("INTERRUPTED", "The run was interrupted.", "Finished steps are kept.");

export interface Step {
  readonly step: string;
  readonly label: string;
  readonly phase: string;
}

export type Result = Pick<Finished, "answer" | "worktree"> & { value: unknown };

/** How to do one step, or read its earlier answer. */
export interface StepPlan {
  /** All that the answer depends on. */
  input: unknown;
  label: string;
  phase: string;
  read(answer: string): Promise<Reading>;
  /** Records that the step has started, does it, and counts what it uses on the meter. */
  perform(step: Step, meter: Meter): Promise<Result>;
}

/** One attempt at a workflow run: it journals steps, skips those that have finished before, and stops them all. */
export class Attempt {
  readonly id: string;
  readonly session: Session;
  readonly progress: Progress;
  readonly finishedBefore: number;
  readonly #replay: Replay;
  readonly #stopping = new AbortController();
  readonly #underWay = new Set<Promise<unknown>>();
  /** One for each step under way. The journal learns what a step has used only when it ends. */
  readonly #meters = new Set<Meter>();
  #recordedTokens: number;
  #team: Pick<TeamState, "settings" | "runtime"> | undefined;
  /** Events that wait for the next write. */
  #queued: EventBody[] = [];

  constructor(id: string, session: Session, history: readonly TeamEvent[], say: (line: string) => void) {
    this.id = id;
    this.session = session;
    this.progress = new Progress(say);
    this.#recordedTokens = history.reduce(
      (sum, event) => sum + ("usage" in event && event.usage ? tokensOf(event.usage) : 0),
      0,
    );
    const finished = history.filter((event) => event.type === "step.finished");
    this.finishedBefore = finished.length;
    this.#replay = new Replay(finished);
    setMaxListeners(0, this.signal);
    // This polls, since a wait on the journal would keep the process alive even when the script can never go on.
    const refreshing = setInterval(() => this.refresh().catch(() => {}), REFRESH_MS).unref();
    this.signal.addEventListener("abort", () => clearInterval(refreshing));
  }

  /** What the run has used, across all attempts. */
  get tokens(): number {
    return [...this.#meters].reduce((sum, { spent }) => sum + tokensOf(spent), this.#recordedTokens);
  }

  /** The setting whose budget the whole team has used up. */
  get teamBudgetReached(): string | undefined {
    if (!this.#team) return undefined;
    const { settings, runtime } = this.#team;
    return budgetReached(settings, "team", addUsage(runtime.usage, Meter.spentBy(this.session.team)));
  }

  /** Reads what is new in the journal. */
  refresh(): Promise<Pick<TeamState, "settings">> {
    return this.session.read(({ state }) => {
      this.#observe(state);
      return { settings: state.settings };
    });
  }

  /** Notes what the team has spent, and stops if the run has been told to. */
  #observe({ settings, runtime, workflows }: TeamState): void {
    this.#team = { settings, runtime };
    if (workflows.some(({ id, mustStop }) => id === this.id && mustStop)) queueMicrotask(() => this.stop(INTERRUPTED));
  }

  /** Fires when the run is to end, with the error that ended it. */
  get signal(): AbortSignal {
    return this.#stopping.signal;
  }

  stop(reason: unknown): void {
    this.#stopping.abort(reason);
  }

  /** Resolves to how many steps were under way, once they have ended and their workers with them. */
  async stopped(): Promise<number> {
    return (await Promise.allSettled(this.#underWay)).length;
  }

  /** A failed write ends the run. Otherwise the script could catch it as a failed step, and carry on unrecorded. */
  async write<T>(decide: (draft: Draft) => T): Promise<T> {
    const queued = this.#queued.splice(0);
    try {
      return await this.session.write((draft) => {
        for (const event of queued) draft.emit(event);
        const decided = decide(draft);
        this.#observe(draft.state);
        return decided;
      });
    } catch (error) {
      this.stop(error);
      throw error;
    }
  }

  log(text: string): void {
    if (this.signal.aborted) return;
    this.progress.say(text);
    this.#queue({ type: "workflow.logged", workflow_id: this.id, text: excerpt(text, LIMITS.description) });
  }

  /** Stores the event with the next write, so that a chatty script does not pay a commit for each. */
  #queue(event: EventBody): void {
    if (this.#queued.push(event) > 1) return;
    setTimeout(() => this.signal.aborted || this.write(() => {}).catch(() => {}), LOG_BATCH_MS);
  }

  /** Once the run is stopped a step never settles, so that no script can catch the stop and go on. */
  async step(plan: StepPlan): Promise<Result & Step> {
    if (this.signal.aborted) return new Promise(() => {});
    const outcome = this.#recallOrPerform(plan);
    this.#underWay.add(outcome);
    await Promise.allSettled([outcome]);
    this.#underWay.delete(outcome);
    return this.signal.aborted ? new Promise(() => {}) : outcome;
  }

  async #recallOrPerform(plan: StepPlan): Promise<Result & Step> {
    const name = this.#replay.name(plan.input);
    const step = { step: name.step, label: plan.label, phase: plan.phase };
    this.progress.count(step.phase, "known");
    const finished = await this.#replay.recall(step.step);
    // A schema's own checks can have changed, though its JSON form has not.
    const reading = finished && (await plan.read(finished.answer));
    if (finished && reading && "value" in reading) {
      this.progress.count(step.phase, "done");
      this.#queue({ type: "step.reused", workflow_id: this.id, step: step.step, phase: step.phase });
      return { ...step, answer: finished.answer, worktree: finished.worktree, value: reading.value };
    }
    try {
      return { ...step, ...(await this.#perform(plan, step)) };
    } catch (error) {
      name.free();
      throw error;
    }
  }

  async #perform(plan: StepPlan, step: Step): Promise<Result> {
    const ofStep = { workflow_id: this.id, step: step.step };
    const meter = new Meter(this.session.team);
    this.#meters.add(meter);
    const takeUsage = (): Usage => {
      const usage = meter.take();
      this.#meters.delete(meter);
      this.#recordedTokens += tokensOf(usage);
      return usage;
    };
    const end = (event: EventBody): Promise<unknown> => this.write((draft) => draft.emit(event));
    try {
      const { answer, worktree, value } = await plan.perform(step, meter);
      const usage = takeUsage();
      await end({ type: "step.finished", ...ofStep, answer, worktree, usage });
      this.progress.count(step.phase, "done");
      this.progress.step(step, "done", usage.input_tokens > 0 && `${tokensOf(usage)} tokens`, worktree?.branch);
      return { answer, worktree, value };
    } catch (cause) {
      const error = excerpt(messageOf(cause), LIMITS.note).replace(/\.$/, "");
      const usage = takeUsage();
      if (this.signal.aborted) {
        // The step did not fail, but what it used still counts.
        if (tokensOf(usage) > 0) await end({ type: "step.stopped", ...ofStep, usage });
        throw cause;
      }
      await end({ type: "step.failed", ...ofStep, error, usage });
      this.progress.step(step, "failed", excerpt(error));
      const place = step.phase && ` of phase ${quote(step.phase)}`;
      throw new Refusal(
        "STEP_FAILED",
        `Step ${quote(step.label)}${place} failed: ${error}.`,
        "Finished steps are kept.",
      );
    }
  }
}
