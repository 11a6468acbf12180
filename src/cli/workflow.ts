import { Console } from "node:console";
import { realpath } from "node:fs/promises";
import { basename, resolve } from "node:path";
import * as z from "zod";
import { LIMITS } from "../team/limits.ts";
import { isRecord, parse, text } from "../team/parse.ts";
import { messageOf, Refusal } from "../team/refusal.ts";
import { requireOperator } from "../team/roster/lookup.ts";
import type { Workflow } from "../workflows/api.ts";
import { INTERRUPTED } from "../workflows/attempt.ts";
import { type RunOptions, runWorkflow } from "../workflows/runner.ts";
import { type Context, interruption } from "./command.ts";
import { nameOf, readText, textOrStdin } from "./input.ts";
import { withNotifications } from "./notifications.ts";
import { jsonLine, say, show, write } from "./output.ts";

const limits = z.object({
  cli: text(LIMITS.name).default("claude"),
  concurrency: z.int().min(1).max(64).default(4),
  budget: z.int().min(0).optional(),
});

type RunDetails = Omit<RunOptions, keyof z.output<typeof limits> | "signal">;

/** Runs a workflow as this process's whole job: a signal, or an error that nothing catches, ends it in good order. */
function runHere({ session, options }: Context, workflow: Workflow, details: RunDetails): Promise<unknown> {
  const ending = new AbortController();
  const stuck = new Refusal("WORKFLOW_FAILED", "The workflow waits for a promise that nothing settles.", "Correct it.");
  interruption().addEventListener("abort", () => ending.abort(INTERRUPTED));
  process.on("uncaughtException", (error) => ending.abort(error));
  process.once("beforeExit", () => ending.abort(stuck));
  const run = { ...parse(limits, options), ...details, signal: ending.signal };
  return withNotifications(session, () => runWorkflow(session, workflow, run));
}

/** An error, with the line of the workflow that it came from. */
function explain(error: unknown, file: string): string {
  const frame = error instanceof Error ? error.stack?.split(`${file}:`)[1] : undefined;
  const line = /^\d+/.exec(frame ?? "")?.[0];
  const place = line ? `${basename(file)}, line ${line}` : basename(file);
  if (error instanceof Refusal) return line ? `${error.message}\nAt ${place}.` : error.message;
  return new Refusal("WORKFLOW_FAILED", `${place} threw: ${messageOf(error)}`, "").message.trim();
}

export async function runFile(context: Context, path: string, args: string[]): Promise<void> {
  requireOperator(context.session.identity, "run a workflow");
  // This refuses a file that is not UTF-8. The loader would read it anyway, and silently change its prompts.
  await readText(resolve(path));
  const file = await realpath(path);
  // A script that opens a team, or runs `crewline`, means the one that it runs in.
  process.env.CREWLINE_TEAM = context.session.team.name;
  // Standard output is the result's alone.
  globalThis.console = new Console(process.stderr);
  const workflow = await (await import("../workflows/load.ts")).loadWorkflow(file);
  const details = { name: basename(file), file, args, resume: context.options.resume === true, say };
  let hasBegun = false;
  const asJson: Workflow = async (given) => {
    hasBegun = true;
    return jsonLine((await workflow(given)) ?? null);
  };
  try {
    await write(String(await runHere(context, asJson, details)));
  } catch (error) {
    if (!hasBegun) throw error;
    say(`${explain(error, file)}\nTo carry on, run the same command with --resume.`);
    process.exitCode = 1;
  }
  // The script may have left a timer or a socket open.
  await context.session.team.close();
  process.exit();
}

async function readSchema(path: string): Promise<Record<string, unknown>> {
  const json = await readText(path);
  try {
    const schema: unknown = JSON.parse(json);
    if (isRecord(schema)) return schema;
    throw new Error("it is not an object");
  } catch (error) {
    const cause = `${nameOf(path)} is not a JSON Schema: ${messageOf(error)}.`;
    throw new Refusal("INVALID_ARGUMENT", cause, "Correct the JSON there.");
  }
}

export async function ask(context: Context, argument: string): Promise<void> {
  requireOperator(context.session.identity, "start a worker");
  const given = z.object({
    model: z.string().optional(),
    effort: z.string().optional(),
    schema: z.string().optional(),
  });
  const { schema: path, ...options } = parse(given, context.options);
  const schema = path === undefined ? undefined : await readSchema(path);
  const prompt = await textOrStdin(argument);
  const answer = await runHere(
    context,
    ({ agent }) => (schema ? agent(prompt, { ...options, schema }) : agent(prompt, options)),
    { name: "ask", args: [], isUnattended: true, say: process.stderr.isTTY ? say : () => {} },
  );
  await show(context.json || schema !== undefined, answer, () => String(answer));
}
