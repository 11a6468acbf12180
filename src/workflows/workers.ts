import { resolve } from "node:path";
import pLimit, { type LimitFunction } from "p-limit";
import type { AgentOptions } from "../agents/agent.ts";
import { awaitDecision } from "../agents/approvals.ts";
import type { AgentEvent, Decision, PermissionRequest } from "../agents/drivers/driver.ts";
import { requireBudgetHolds } from "../agents/kinds.ts";
import { journalFiles } from "../journal/location.ts";
import { removeSandboxFiles } from "../process/sandbox-files.ts";
import type { Catalogue } from "../team/language/index.ts";
import { Refusal } from "../team/refusal.ts";
import { MAX_PERMISSION_LENGTH, requestPermission } from "../team/requests/permissions.ts";
import { chooseModel } from "../team/runs/models.ts";
import { launchedMembers, type Usage } from "../team/runs/state.ts";
import { tokensOf } from "../team/runs/status.ts";
import type { Settings } from "../team/settings.ts";
import { excerpt } from "../team/text.ts";
import { withdraw } from "../team/workflows/rules.ts";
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

export interface Job extends WorkerOptions, Step {
  cli: string;
  prompt: string;
  shape: Shape | undefined;
  retries: number;
  memory: Memory;
  worktreeName: string | undefined;
  spend(usage: Usage): void;
}

/** Prompts until an answer fits. What the worker does not remember by itself goes before each prompt. */
async function converse(
  worker: Worker,
  job: Job,
  words: Catalogue,
  isResumed: boolean,
  beforePrompt: () => void,
): Promise<Result> {
  const { shape, retries, memory } = job;
  let unknown = isResumed ? [] : memory.exchanges;
  let prompt = shape ? `${job.prompt}\n\n${words.answerInJson(shape.json)}` : job.prompt;
  for (let tries = 1; ; tries++) {
    beforePrompt();
    const recap = unknown.length > 0 ? `${words.conversationSoFar(JSON.stringify(unknown))}\n\n` : "";
    const answer = await worker.prompt(recap + prompt);
    if (answer.length > MAX_ANSWER_LENGTH) throw new Error(`the answer is over ${MAX_ANSWER_LENGTH} characters long`);
    const reading = await readAnswer(answer, shape);
    if ("value" in reading) {
      if (worker.id) memory.saved = { id: worker.id, exchanges: memory.exchanges.length + 1 };
      return { answer, value: reading.value };
    }
    if (tries > retries) throw new Error(`answer ${tries} of ${tries} did not fit the schema (${reading.problem})`);
    unknown = worker.id ? [] : [...unknown, { prompt, answer }];
    prompt = words.answerAgain(reading.problem);
  }
}

/** Does a run's jobs, a few at a time and within its budget. */
export class Workers {
  readonly #run: Attempt;
  readonly #limits: WorkerLimits;
  readonly #inSlot: LimitFunction;
  /** The folders of workers that were killed. */
  readonly #untidy = new Set<string>();
  #working = 0;

  constructor(run: Attempt, limits: WorkerLimits) {
    this.#run = run;
    this.#limits = limits;
    this.#inSlot = pLimit(limits.concurrency);
  }

  get defaultCli(): string {
    return this.#limits.cli;
  }

  perform(job: Job): Promise<Result> {
    const run = this.#run;
    const { team } = run.session;
    const { step, label, phase, cli, worktreeName } = job;
    return this.#inSlot(async () => {
      const { settings } = await run.look();
      const cwd = resolve(run.session.cwd, settings.clis[cli]?.cwd ?? ".");
      await requireBudgetHolds(settings, cli);
      this.#keepBudget(settings);
      run.signal.throwIfAborted();
      await run.write((draft) => draft.emit({ type: "step.started", workflow_id: run.id, step, label, phase, cli }));
      run.progress.step(job, "started", cli);
      if (!worktreeName) return this.#work(job, { cwd });
      const { inWorktree } = await import("./isolation.ts");
      return inWorktree(cwd, { team: team.name, name: worktreeName }, label, (place) =>
        this.#work(job, { cwd: place.cwd, project: cwd, writableRoots: place.writableRoots }),
      );
    });
  }

  async #work(job: Job, place: Pick<AgentOptions, "cwd" | "project" | "writableRoots">): Promise<Result> {
    const { session, signal } = this.#run;
    const { cli, memory } = job;
    const { withWorker } = await import("./worker.ts");
    const { settings, words, choice } = await session.read(({ state, words }) => ({
      settings: state.settings,
      words,
      choice: chooseModel(state, cli, job),
    }));
    const resume = memory.saved?.exchanges === memory.exchanges.length ? memory.saved.id : undefined;
    // If this job fails, the CLI's record holds a turn that the conversation does not.
    memory.saved = undefined;
    const asked = new Set<string>();
    const options = {
      ...{ settings, cli, ...choice, ...place, resume, signal, brief: words.workerBrief },
      protectedRoots: journalFiles(session.team.journal),
      onEvent: (event: AgentEvent) => this.#notice(job, settings, event),
      onKilled: () => this.#untidy.add(place.cwd),
      askPermission: (request: PermissionRequest) => this.#askPermission(job, request, asked),
    };
    this.#working++;
    try {
      return await withWorker(options, (worker) =>
        converse(worker, job, words, resume !== undefined && worker.id === resume, () => this.#keepBudget(settings)),
      );
    } finally {
      this.#working--;
      if (asked.size > 0) await this.#run.write((draft) => withdraw(draft, asked));
      if (this.#untidy.size > 0) await this.#tidy();
    }
  }

  /** Clears up after kills, once no sandbox of the team's can rely on what they left. */
  async #tidy(): Promise<void> {
    const { id, session } = this.#run;
    const areOthersAtWork = await session.team.read(
      ({ state }) =>
        launchedMembers(state).some(({ run }) => run.turn) ||
        state.workflows.some((run) => run.id !== id && run.active.some(({ cli }) => cli)),
    );
    if (areOthersAtWork || this.#working > 0) return;
    for (const cwd of this.#untidy) removeSandboxFiles(cwd);
    this.#untidy.clear();
  }

  #notice(job: Job, settings: Settings, event: AgentEvent): void {
    if (event.type === "usage") job.spend(event.usage);
    if (event.type === "tool_started") this.#keepBudget(settings);
    if (event.type === "stalled") this.#run.progress.step(job, "stalled", excerpt(event.trouble.detail));
  }

  /** Called where more would be spent, and not as tokens are counted, so that an answer that is paid for is kept. */
  #keepBudget(settings: Settings): void {
    const { tokens, teamUsage } = this.#run;
    const { budget = 0 } = this.#limits;
    const stop = (cause: string, nextStep: string): void =>
      this.#run.stop(new Refusal("BUDGET_SPENT", cause, nextStep));
    if (budget > 0 && tokens >= budget)
      stop(`The run has used ${tokens} tokens; its budget is ${budget}.`, "Give it a higher --budget.");
    const used = [
      ["team_budget_tokens", tokensOf(teamUsage)],
      ["team_budget_usd", teamUsage.cost_usd],
    ] as const;
    const [limit] = used.find(([name, amount]) => settings[name] > 0 && amount >= settings[name]) ?? [];
    if (limit) stop(`The team has reached ${limit}.`, `The person can raise it: crewline init --set ${limit}=N`);
  }

  async #askPermission(job: Job, request: PermissionRequest, asked: Set<string>): Promise<Decision> {
    const run = this.#run;
    if (this.#limits.isUnattended || run.signal.aborted || request.text.length > MAX_PERMISSION_LENGTH) {
      run.progress.step(job, "denied", excerpt(request.text));
      return { approved: false, feedback: await run.session.peek(({ words }) => words.nobodyToAsk) };
    }
    const request_id = await run.write((draft) => requestPermission(draft, run.id, request.text));
    asked.add(request_id);
    run.progress.step(job, "asking", "for permission");
    run.progress.request(request.text, request_id, run.session.team.name);
    return awaitDecision(run.session.team, request_id).finally(() => asked.delete(request_id));
  }
}
