import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Crewline } from "../products/crewline.ts";
import { time } from "../sampling.ts";
import { type Command, run, type Sandbox } from "../sandbox.ts";
import type { Server } from "../server.ts";
import { boundOf, CONFLICT_SHARE, type Job, keepBoth, type Outcome } from "./job.ts";
import { IDENTITY, Project } from "./project.ts";

const WORKER = join(import.meta.dirname, "worker.mjs");

/** A line of the workers' log. Each prompt and each call's result is one request to a model. */
interface Entry {
  kind: "prompt" | "call" | "conflict";
  text?: string;
  ms?: number;
}

export interface TeamOutcome extends Outcome {
  leadWakes: number;
  /** The workers' calls, less one for each conflict and each failed check. */
  calls: number;
  /** The lead's and the workers', without those that the work itself would take. */
  requests: number;
  /** What those requests were told. */
  bytes: number;
  /** How long each hand-in took that came back with the next task. */
  handInMs: number[];
}

/** Posts the job, sleeps until it is told of the end, and merges. Returns how often it was woken. */
async function lead(server: Server, job: Job): Promise<number> {
  await server.call("create_task", { tasks: job.tasks.map(({ spec }) => spec) });
  const timeout_s = Math.min(3_600, 300 + 10 * boundOf(job));
  for (let wakes = 1; ; wakes++) {
    const news = await server.call("wait_for_change", { timeout_s });
    if (/^Nothing new|kind="(member-|task-stalled)/m.test(news)) throw new Error(`${job.name} is stuck: ${news}`);
    if (!news.includes("All tasks are finished")) continue;
    await server.call("merge_work");
    return wakes;
  }
}

/** Does the job with Crewline's own workers. The clock includes starting them, their worktrees and the supervisor. */
export async function runTeam(sandbox: Sandbox, job: Job): Promise<TeamOutcome> {
  const project = await Project.create(sandbox, job);
  const team = new Crewline(sandbox);
  const inProject = (args: string[], descriptor?: string): Command => ({
    ...team.command(args, descriptor),
    cwd: project.root,
  });
  const [file, log] = [join(team.home, "job.json"), join(team.home, "workers.jsonl")];
  const tasks = Object.fromEntries(job.tasks.map((task) => [task.spec.task_id, task]));
  writeFileSync(file, JSON.stringify({ tasks, log, conflictShare: CONFLICT_SHARE, keepBoth: keepBoth("") }));
  writeFileSync(join(team.home, ".gitconfig"), IDENTITY);
  const settings = {
    clis: JSON.stringify({
      scripted: { driver: "acp", command: process.execPath, args: [WORKER], env: { BENCH_JOB: file } },
    }),
    workers: JSON.stringify({ kinds: ["scripted"], max: job.workers }),
    max_tasks: job.tasks.length,
    ...(job.check.seconds > 0 && { check_command: project.check, check_writable: JSON.stringify([project.home]) }),
  };
  await run(inProject(["init", ...Object.entries(settings).flatMap(([name, value]) => ["--set", `${name}=${value}`])]));
  const server = await sandbox.connect(inProject(["mcp"], await team.descriptor("lead")));
  let leadWakes = 0;
  const ms = await time(async () => (leadWakes = await lead(server, job))).finally(() => team.cli("stop"));
  await server.stop();

  const entries: Entry[] = readFileSync(log, "utf8")
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  const told = entries.filter(({ kind }) => kind !== "conflict");
  const calls = told.filter(({ kind }) => kind === "call");
  const conflicts = entries.length - told.length;
  return {
    seconds: ms / 1_000,
    conflicts,
    // This lead orders nothing, so a job that needed a repair would not have ended.
    repairs: 0,
    ...(await project.result()),
    leadWakes,
    calls: calls.filter(({ text }) => !text?.startsWith("TEAM_CHECK_FAILED")).length - conflicts,
    requests: told.length + server.paid.calls + 1,
    bytes: told.reduce((sum, { text = "" }) => sum + Buffer.byteLength(text), server.paid.resultBytes),
    handInMs: calls.flatMap(({ text, ms = 0 }) => (text?.includes("[in_progress @") ? ms : [])),
  };
}
