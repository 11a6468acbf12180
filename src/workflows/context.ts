import { format } from "node:util";
import * as z from "zod";
import { LIMITS } from "../team/limits.ts";
import { parse, text } from "../team/parse.ts";
import { Refusal } from "../team/refusal.ts";
import { excerpt } from "../team/text.ts";
import { askPerson, replyTo } from "../team/workflows/rules.ts";
import { effortName, modelName } from "../tools/spawn-teammate.ts";
import type { WorkflowContext } from "./api.ts";
import type { Attempt } from "./attempt.ts";
import { WorkerConversation } from "./conversation.ts";
import type { Workers } from "./workers.ts";

const MAX_PROMPT_LENGTH = 1_000_000;
const MAX_FAN_OUT = 10_000;
const LABEL_LENGTH = 60;

const workerOptions = z.strictObject({
  cli: text(LIMITS.name).optional(),
  model: modelName.optional(),
  effort: effortName.optional(),
  isolation: z.enum(["worktree"]).optional(),
});
const stepOptions = z.strictObject({ label: text(LIMITS.path).optional(), phase: text(LIMITS.name).optional() });
const answerOptions = stepOptions.extend({
  schema: z.unknown().optional(),
  retries: z.int().min(0).max(10).default(2),
});
const agentOptions = workerOptions.extend(answerOptions.shape);
const nonBlank = z.string().regex(/\S/, "it is blank");
const prompted = z.object({ prompt: nonBlank.max(MAX_PROMPT_LENGTH) });
const asked = z.object({ question: nonBlank.max(LIMITS.content) });
const named = z.object({ name: text(LIMITS.name) });

/** A script may be plain JavaScript, so nothing that it passes is taken on trust. */
function checked<S extends z.ZodType>(source: string, schema: S, input: unknown): z.output<S> {
  return parse(schema, input, { source: `${source}()`, noun: "option" });
}

function checkList(source: string, list: unknown, kind: "items" | "functions"): void {
  const isFit = Array.isArray(list) && (kind === "items" || list.every((job) => typeof job === "function"));
  if (!isFit) {
    const example = "parallel([() => agent(…)]) or pipeline(items, (item) => agent(…))";
    throw new Refusal("INVALID_ARGUMENT", `${source}() takes a list of ${kind}.`, `Write ${example}.`);
  }
  if (list.length <= MAX_FAN_OUT) return;
  const cause = `${source}() was given ${list.length} ${kind}; the limit is ${MAX_FAN_OUT}.`;
  throw new Refusal("INVALID_ARGUMENT", cause, "Work in batches.");
}

async function parallel(jobs: readonly (() => unknown)[]): Promise<unknown[]> {
  checkList("parallel", jobs, "functions");
  return Promise.all(jobs.map(async (job) => job()));
}

type Stage = (value: unknown, item: unknown, index: number) => unknown;

async function pipeline(items: readonly unknown[], ...stages: Stage[]): Promise<unknown[]> {
  checkList("pipeline", items, "items");
  checkList("pipeline", stages, "functions");
  return Promise.all(
    items.map(async (item, index) => {
      let value = item;
      for (const stage of stages) value = await stage(value, item, index);
      return value;
    }),
  );
}

/** What a workflow's function receives. */
export function contextOf(attempt: Attempt, workers: Workers, args: readonly string[]): WorkflowContext {
  const { session } = attempt;
  let currentPhase = "";

  function naming(prompt: string, options: z.output<typeof stepOptions>): { label: string; phase: string } {
    return { label: excerpt(options.label ?? prompt, LABEL_LENGTH), phase: options.phase ?? currentPhase };
  }

  function send(to: WorkerConversation, given: unknown, options: z.output<typeof answerOptions>): Promise<unknown> {
    const { prompt } = checked("agent", prompted, { prompt: given });
    return to.send({ prompt, schema: options.schema, retries: options.retries, ...naming(prompt, options) });
  }

  async function agent(prompt: unknown, given: unknown = {}): Promise<unknown> {
    const { cli, model, effort, isolation, ...options } = checked("agent", agentOptions, given);
    return send(new WorkerConversation(attempt, workers, { cli, model, effort, isolation }), prompt, options);
  }

  function conversation(given: unknown = {}): object {
    const held = new WorkerConversation(attempt, workers, checked("conversation", workerOptions, given));
    return {
      send: async (prompt: unknown, options: unknown = {}) =>
        send(held, prompt, checked("send", answerOptions, options)),
      get worktree() {
        return held.worktree;
      },
    };
  }

  async function human(given: unknown, options: unknown = {}): Promise<string> {
    const { question } = checked("human", asked, { question: given });
    const { answer } = await attempt.step({
      input: { question },
      ...naming(question, checked("human", stepOptions, options)),
      read: async (value) => ({ value }),
      async perform(step) {
        const request_id = await attempt.write((draft) => askPerson(draft, attempt.id, step, question));
        attempt.progress.step(step, "asking");
        attempt.progress.request(question, `${request_id} ANSWER`, session.team.name);
        const reply = await session.team.until(() => session.read((view) => replyTo(view, request_id)), attempt.signal);
        if (!reply?.approved) throw new Error(reply?.text);
        return { answer: reply.text, value: reply.text };
      },
    });
    return answer;
  }

  function phase(name: unknown): void {
    currentPhase = excerpt(checked("phase", named, { name }).name);
  }

  const log = (...values: unknown[]): void => attempt.log(format(...values));
  // The public types tie results to schemas and stages, which these functions take as unknown.
  return { agent, conversation, human, parallel, pipeline, phase, log, args } as WorkflowContext;
}
