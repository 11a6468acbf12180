import pLimit from "p-limit";
import type { WorkerOptions } from "./api.ts";
import type { Attempt, Result } from "./attempt.ts";
import { digest } from "./replay.ts";
import { readAnswer, shapeOf } from "./shape.ts";
import type { Memory, Workers } from "./workers.ts";

interface Prompt {
  prompt: string;
  schema: unknown;
  retries: number;
  label: string;
  phase: string;
}

/** Steps that share a worker's memory and folder. No process is kept between them. */
export class WorkerConversation {
  worktree: Result["worktree"];
  readonly #attempt: Attempt;
  readonly #workers: Workers;
  readonly #options: WorkerOptions & { cli: string };
  readonly #memory: Memory = { exchanges: [] };
  /** Its first step, after which its worktree is named. */
  #first: string | undefined;
  /** A hash of all that has been said, which is part of each later step's input. */
  #past: string | undefined;
  readonly #inTurn = pLimit(1);

  constructor(attempt: Attempt, workers: Workers, { cli = workers.defaultCli, ...options }: WorkerOptions) {
    this.#attempt = attempt;
    this.#workers = workers;
    this.#options = { cli, ...options };
  }

  send(prompt: Prompt): Promise<unknown> {
    return this.#inTurn(() => this.#step(prompt));
  }

  async #step({ prompt, schema, retries, label, phase }: Prompt): Promise<unknown> {
    const { cli, model, effort, isolation } = this.#options;
    const memory = this.#memory;
    const shape = schema === undefined ? undefined : await shapeOf(schema);
    const { step, answer, worktree, value } = await this.#attempt.step({
      input: { prompt, schema: shape?.json, cli, model, effort, isolation, past: this.#past },
      label,
      phase,
      read: (earlier) => readAnswer(earlier, shape),
      perform: (started, meter) => {
        const worktreeName = isolation && `${this.#attempt.id}-${digest(this.#first ?? started.step).slice(0, 8)}`;
        return this.#workers.perform({
          ...this.#options,
          ...started,
          prompt,
          shape,
          retries,
          memory,
          worktreeName,
          meter,
        });
      },
    });
    this.#first ??= step;
    this.#past = digest([step, answer]);
    this.worktree = worktree;
    memory.exchanges.push({ prompt, answer });
    return value;
  }
}
