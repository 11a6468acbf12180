import { setTimeout as sleep } from "node:timers/promises";
import { type Baseline, runBaseline } from "../job/baselines.ts";
import { generate, instantJob } from "../job/generate.ts";
import { boundOf, type Job, type Outcome, scaled } from "../job/job.ts";
import { replay } from "../job/replay.ts";
import { runTeam, type TeamOutcome } from "../job/team.ts";
import { median, percentile } from "../sampling.ts";
import type { Sandbox } from "../sandbox.ts";
import type { Bench, Row } from "../section.ts";

type Result = Record<Baseline, Outcome> & { job: Job; Crewline: TeamOutcome };
type Way = Baseline | "Crewline";

const BASELINES = ["one worker", "merge at the end", "serial queue"] as const;

/** One worker's waits only add up, so they are added to the time of a run without them. */
async function runAlone(sandbox: Sandbox, job: Job): Promise<Outcome> {
  const outcome = await runBaseline(sandbox, scaled(job, 0), "one worker");
  const waits = job.tasks.reduce((sum, { seconds }) => sum + seconds, outcome.checks * job.check.seconds);
  return { ...outcome, seconds: outcome.seconds + waits };
}

/** A job's baselines run beside it, and so share whatever slows the machine. */
async function runEachWay(sandbox: Sandbox, job: Job): Promise<Result> {
  const [team, alone, atTheEnd, serial] = [
    runTeam(sandbox, job),
    runAlone(sandbox, job),
    runBaseline(sandbox, job, "merge at the end"),
    runBaseline(sandbox, job, "serial queue"),
  ];
  await Promise.allSettled([team, alone, atTheEnd, serial]);
  return {
    job,
    Crewline: await team,
    "one worker": await alone,
    "merge at the end": await atTheEnd,
    "serial queue": await serial,
  };
}

/** Jobs mostly sleep, so several run at once. They start apart, since launching workers takes the most processor time. */
async function runAll(sandbox: Sandbox, jobs: readonly Job[], gapSeconds: number): Promise<Result[]> {
  const results = jobs.map((job, n) => sleep(n * gapSeconds * 1_000).then(() => runEachWay(sandbox, job)));
  // A failure is thrown only once every team has been stopped.
  await Promise.allSettled(results);
  return Promise.all(results);
}

const overBound = (way: Way) => (result: Result) => result[way].seconds / boundOf(result.job);

function timeRows(results: readonly Result[]): Row[] {
  const typical = (way: Way, among = results): number => median(among.map(overBound(way)));
  const best = (among: readonly Result[]): NonNullable<Row["against"]> =>
    BASELINES.map((name) => ({ name, value: typical(name, among) })).reduce((a, b) => (b.value < a.value ? b : a));
  const part = (measure: string, among: readonly Result[], detail = false): Row[] =>
    among.length === 0 ? [] : [{ measure, value: typical("Crewline", among), unit: "", against: best(among), detail }];
  const [value, rival] = [typical("Crewline"), best(results)];
  const measure = "Time over the bound, median";
  const worst = (way: Way): number => percentile(results.map(overBound(way)), 100);
  return [
    { measure, value, unit: "", atMost: 1.15 },
    ...BASELINES.map((name) => ({ measure, value, unit: "", against: { name, value: typical(name) } })),
    {
      measure: "Its excess over 1",
      value: value - 1,
      unit: "",
      against: { ...rival, value: rival.value - 1 },
      atMost: 0.5,
    },
    {
      measure: "Time over the bound, worst",
      value: worst("Crewline"),
      unit: "",
      against: { name: rival.name, value: worst(rival.name as Way) },
    },
    ...[2, 4, 8, 16].flatMap((count) =>
      part(
        `Median with ${count} workers`,
        results.filter(({ job }) => job.workers === count),
      ),
    ),
    ...results.flatMap((result) => part(result.job.name, [result], true)),
  ];
}

function countRows(results: readonly Result[]): Row[] {
  const sum = (count: (result: Result) => number, among = results): number =>
    among.length === 0 ? Number.NaN : among.reduce((total, result) => total + count(result), 0);
  const perTask = (count: (result: Result) => number, among = results): number =>
    sum(count, among) / sum(({ job }) => job.tasks.length, among);
  const beside = (measure: string, field: keyof Outcome, name: Baseline, total = sum, among = results): Row => ({
    measure,
    value: total(({ Crewline }) => Crewline[field], among),
    unit: "",
    against: { name, value: total((result) => result[name][field], among) },
  });
  const own = (measure: string, value: number, atMost?: number): Row => ({ measure, value, unit: "", atMost });
  const withScopes = (scopes: Job["scopes"]): Result[] => results.filter(({ job }) => job.scopes === scopes);
  const conflicts = (scopes: Job["scopes"]): Row =>
    beside(`Conflicts, ${scopes} scopes`, "conflicts", "serial queue", sum, withScopes(scopes));
  const slow = results.filter(({ job }) => job.check.isSlow);
  return [
    { ...conflicts("right"), atMost: 0 },
    { ...conflicts("partial"), atMost: 0.5 },
    { ...conflicts("absent"), atMost: 0.5 },
    { ...beside("Repairs that someone must order", "repairs", "merge at the end"), atMost: 0 },
    beside("Commits for each task", "commits", "merge at the end", perTask),
    own(
      "Edits lost",
      sum(({ Crewline }) => Crewline.lost),
      0,
    ),
    own("Lead wakes for each job", sum(({ Crewline }) => Crewline.leadWakes) / results.length, 1),
    own(
      "Worker calls for each task, less repairs",
      perTask(({ Crewline }) => Crewline.calls),
      1,
    ),
    own(
      "Model requests for each task",
      perTask(({ Crewline }) => Crewline.requests),
    ),
    {
      ...own(
        "Text for models for each task",
        perTask(({ Crewline }) => Crewline.bytes),
      ),
      unit: "B",
    },
    own(
      "Checks for each task, 8 workers and a slow check",
      perTask(({ Crewline }) => Crewline.checks, slow),
      1.5,
    ),
  ];
}

async function ownTime({ sandbox }: Bench, files: number, atMost: number): Promise<Row> {
  const { handInMs } = await runTeam(sandbox, instantJob(files, 8));
  return {
    measure: `From hand-in to the next task, ${files.toLocaleString("en")} files`,
    value: median(handInMs),
    unit: "ms",
    atMost,
  };
}

/** Whole jobs, from posting the graph until the work is on the person's branch. */
export default async function job(bench: Bench): Promise<Row[]> {
  const { quick, job: options } = bench;
  const seconds = quick ? options.jobSeconds / 10 : options.jobSeconds;
  const seeds = Array.from({ length: bench.samples(options.seeds) }, (_, n) => options.firstSeed + n);
  const jobs = options.replay
    ? [replay(options.replay, options.commits, seconds)]
    : seeds.map((seed) => generate(seed, seconds));
  const results = await runAll(bench.sandbox, jobs, options.jobGap);
  const rows = [...timeRows(results), ...countRows(results)];
  if (options.replay) return rows.filter(({ value }) => !Number.isNaN(value));
  return [...rows, await ownTime(bench, 1_000, 250), ...(quick ? [] : [await ownTime(bench, 50_000, 1_000)])];
}
