import { resolve } from "node:path";
import pLimit, { type LimitFunction } from "p-limit";
import type { AgentEvent, PermissionRequest } from "../agents/drivers/driver.ts";
import { requireBudgetHolds } from "../agents/kinds.ts";
import type { Meter } from "../agents/meter.ts";
import type { SessionOptions } from "../agents/session.ts";
import type { Catalogue } from "../team/language/index.ts";
import { Refusal } from "../team/refusal.ts";
import { permissionTerms } from "../team/requests/summary.ts";
import { chooseModel } from "../team/runs/models.ts";
import { excerpt } from "../team/text.ts";
import type { WorkerOptions } from "./api.ts";
import type { Attempt, Result, Step } from "./attempt.ts";
import { readAnswer, type Shape } from "./shape.ts";
import type { Worker } from "./worker.ts";

const MAX_ANSWER_LENGTH = 1_000_000;

export interface WorkerLimits {
  /** For steps that name none. */
  cli: string;
  concurrency: number;
  /** In tokens, or 0 for none. The team's budgets apply as well. */
  budget?: number;
  /** Permission requests are denied instead of waiting for an answer. */
  isUnattended?: boolean;
}

/** What a conversation's next worker has to know. */
export interface Memory {
  readonly exchanges: { prompt: string; answer: string }[];
  /** The CLI's own record, and how many of the exchanges it holds. */
  saved?: { id: string; exchanges: number };
}

export interface WorkerStep extends WorkerOptions, Step {
  cli: string;
  prompt: string;
  shape: Shape | undefined;
  retries: number;
  memory: Memory;
  worktreeName: string | undefined;
  meter: Meter;
}

/** Prompts until an answer fits. What the worker does not remember by itself goes before each prompt. */
async function converse(
  worker: Worker,
  work: WorkerStep,
  words: Catalogue,
  isResumed: boolean,
  beforePrompt: () => void,
): Promise<Result> {
  const { shape, retries, memory } = work;
  let forgotten = isResumed ? [] : memory.exchanges;
  let prompt = shape ? `${work.prompt}\n\n${words.answerInJson(shape.json)}` : work.prompt;
  for (let tries = 1; ; tries++) {
    beforePrompt();
    const recap = forgotten.length > 0 ? `${words.conversationSoFar(JSON.stringify(forgotten))}\n\n` : "";
    const answer = await worker.prompt(recap + prompt);
    if (answer.length > MAX_ANSWER_LENGTH) throw new Error(`the answer is over ${MAX_ANSWER_LENGTH} characters long`);
    const reading = await readAnswer(answer, shape);
    if ("value" in reading) {
      if (worker.id) memory.saved = { id: worker.id, exchanges: memory.exchanges.length + 1 };
      return { answer, value: reading.value };
    }
    if (tries > retries) throw new Error(`answer ${tries} of ${tries} did not fit the schema (${reading.problem})`);
    forgotten = worker.id ? [] : [...forgotten, { prompt, answer }];
    prompt = words.answerAgain(reading.problem);
  }
}

/** Does a run's steps, a few at a time and within its budget. */
export class Workers {
  readonly #attempt: Attempt;
  readonly #limits: WorkerLimits;
  readonly #inSlot: LimitFunction;

  constructor(attempt: Attempt, limits: WorkerLimits) {
    this.#attempt = attempt;
    this.#limits = limits;
    this.#inSlot = pLimit(limits.concurrency);
  }

  get defaultCli(): string {
    return this.#limits.cli;
  }

  perform(work: WorkerStep): Promise<Result> {
    const attempt = this.#attempt;
    const { team } = attempt.session;
    const { step, label, phase, cli, worktreeName } = work;
    return this.#inSlot(async () => {
      const { settings } = await attempt.refresh();
      const cwd = resolve(attempt.session.cwd, settings.clis[cli]?.cwd ?? ".");
      await requireBudgetHolds(settings, cli, Boolean(this.#limits.budget));
      this.#stopIfOverBudget();
      attempt.signal.throwIfAborted();
      await attempt.write((draft) =>
        draft.emit({ type: "step.started", workflow_id: attempt.id, step, label, phase, cli }),
      );
      attempt.progress.step(work, "started", cli);
      if (!worktreeName) return this.#runWorker(work, { cwd });
      const { inWorktree } = await import("./isolation.ts");
      return inWorktree(team, cwd, worktreeName, label, (place) =>
        this.#runWorker(work, { cwd: place.cwd, project: cwd, writableRoots: place.writableRoots, env: place.env }),
      );
    });
  }

  async #runWorker(
    work: WorkerStep,
    place: Pick<SessionOptions, "cwd" | "project" | "writableRoots" | "env">,
  ): Promise<Result> {
    const attempt = this.#attempt;
    const { cli, memory, meter } = work;
    const { withWorker } = await import("./worker.ts");
    const { words, choice } = await attempt.session.read(({ state, words }) => ({
      words,
      choice: chooseModel(state, cli, work),
    }));
    const resume = memory.saved?.exchanges === memory.exchanges.length ? memory.saved.id : undefined;
    // If this step fails, the CLI's record holds a turn that the conversation does not.
    memory.saved = undefined;
    const options: SessionOptions & { signal: AbortSignal } = {
      ...{ cli, ...choice, ...place, resume, meter, brief: words.workerBrief },
      owner: attempt.id,
      signal: attempt.signal,
      hasOwnBudget: Boolean(this.#limits.budget),
      isUnattended: this.#limits.isUnattended,
      write: async (rule) => (attempt.signal.aborted ? undefined : attempt.write(rule)),
      onEvent: (event) => this.#onEvent(work, event),
      onRequest: (request, id) => this.#showRequest(work, request, id),
    };
    return withWorker(attempt.session.team, options, (worker) =>
      converse(worker, work, words, resume !== undefined && worker.id === resume, () => this.#stopIfOverBudget()),
    );
  }

  #onEvent(work: WorkerStep, event: AgentEvent): void {
    if (event.type === "tool_started") this.#stopIfOverBudget();
    if (event.type === "stalled") this.#attempt.progress.step(work, "stalled", excerpt(event.trouble.detail));
  }

  #showRequest(work: WorkerStep, request: PermissionRequest, id: string | undefined): void {
    const { progress, session } = this.#attempt;
    progress.step(work, id ? "asking" : "denied", id ? `for ${permissionTerms(request)}` : excerpt(request.text));
    if (id) progress.request(request.text, id, session.team.name);
  }

  /** Called before more would be spent, and not whenever tokens are counted, so that an answer that was paid for is kept. */
  #stopIfOverBudget(): void {
    const { tokens, teamBudgetReached: limit } = this.#attempt;
    const { budget = 0 } = this.#limits;
    const stop = (cause: string, nextStep: string): void =>
      this.#attempt.stop(new Refusal("BUDGET_SPENT", cause, nextStep));
    if (budget > 0 && tokens >= budget)
      stop(`The run has used ${tokens} tokens; its budget is ${budget}.`, "Give it a higher --budget.");
    if (limit) stop(`The team has reached ${limit}.`, `The person can raise it: crewline init --set ${limit}=N`);
  }
}
