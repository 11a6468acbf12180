/** A zod 4 schema, from any copy of zod. */
export interface ZodSchema<Output> {
  readonly _zod: { readonly output: Output };
}

export interface WorkerOptions {
  /** A CLI kind: `claude`, `codex`, `gemini` or one from the team's settings. */
  cli?: string;
  model?: string;
  effort?: string;
  /** Gives the worker a branch and a folder of its own. */
  isolation?: "worktree";
}

export interface StepOptions {
  /** The step's name in progress and errors. The default is the start of the prompt. */
  label?: string;
  /** The default is the one that `phase` last began. */
  phase?: string;
}

export interface AnswerOptions extends StepOptions {
  /** How often an answer that does not fit the schema is sent back. The default is 2. */
  retries?: number;
}

/** Resolves to the worker's final text or, with a zod schema or a JSON Schema, to a value that fits it. */
export interface Prompter<Options> {
  <Output>(prompt: string, options: Options & { schema: ZodSchema<Output> }): Promise<Output>;
  (prompt: string, options: Options & { schema: Record<string, unknown> }): Promise<unknown>;
  (prompt: string, options?: Options & { schema?: undefined }): Promise<string>;
}

export interface Conversation {
  /** Prompts take turns, and each sees those before it. */
  readonly send: Prompter<AnswerOptions>;
  /** With `isolation`, where its work is committed. Undefined while it has changed nothing. */
  readonly worktree: { name: string; branch: string; path: string } | undefined;
}

type Stage<From, To, Item> = (value: From, item: Item, index: number) => To | Promise<To>;

/** Takes each item through the stages, without waiting for the other items. */
export interface Pipeline {
  <Item, A>(items: readonly Item[], a: Stage<Item, A, Item>): Promise<A[]>;
  <Item, A, B>(items: readonly Item[], a: Stage<Item, A, Item>, b: Stage<A, B, Item>): Promise<B[]>;
  <Item, A, B, C>(
    items: readonly Item[],
    a: Stage<Item, A, Item>,
    b: Stage<A, B, Item>,
    c: Stage<B, C, Item>,
  ): Promise<C[]>;
  <Item>(items: readonly Item[], ...stages: Stage<never, unknown, Item>[]): Promise<unknown[]>;
}

/** Runs the functions at once, and gives their results in the same order. */
export type Parallel = <const Jobs extends readonly (() => unknown)[]>(
  jobs: Jobs,
) => Promise<{ -readonly [Index in keyof Jobs]: Awaited<ReturnType<Jobs[Index]>> }>;

export interface WorkflowContext {
  /** Runs one short-lived worker. */
  readonly agent: Prompter<WorkerOptions & AnswerOptions>;
  /** One worker's memory and folder, over several prompts. */
  readonly conversation: (options?: WorkerOptions) => Conversation;
  /** Waits for a person's answer. Rejects if they say no. */
  readonly human: (question: string, options?: StepOptions) => Promise<string>;
  readonly parallel: Parallel;
  readonly pipeline: Pipeline;
  /** Names the steps that follow. */
  readonly phase: (name: string) => void;
  readonly log: (...values: unknown[]) => void;
  /** What followed the file on the command line. */
  readonly args: readonly string[];
}

/** The default export of a file for `crewline run`. What it returns is printed as JSON. */
export type Workflow = (context: WorkflowContext) => unknown;
