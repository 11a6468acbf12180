import { availableParallelism } from "node:os";
import { type Baseline, runBaseline } from "../job/baselines.ts";
import { generate, instantJob } from "../job/generate.ts";
import { boundOf, type Job, type Outcome } from "../job/job.ts";
import { replay } from "../job/replay.ts";
import { runTeam, type TeamOutcome } from "../job/team.ts";
import { median, percentile } from "../sampling.ts";
import type { Bench, Row } from "../section.ts";

type Result = Record<Baseline, Outcome> & { job: Job; Crewline: TeamOutcome };
type Way = Baseline | "Crewline";

const TEAMS = ["merge at the end", "serial queue"] as const;
const BASELINES = ["one worker", ...TEAMS] as const;

/** Runs a job on each core. Its baselines, which mostly sleep, run beside it and so share whatever slows it. */
async function runAll({ sandbox }: Bench, jobs: readonly Job[]): Promise<Result[]> {
  const alone = jobs.map((job) => runBaseline(sandbox, job, "one worker"));
  const results: Promise<Result>[] = [];
  const next = jobs.entries();
  async function lane(): Promise<void> {
    for (const [index, job] of next) {
      const team = runTeam(sandbox, job);
      const others = TEAMS.map((way) => runBaseline(sandbox, job, way));
      results[index] = Promise.all([team, alone[index], ...others]).then(
        ([Crewline, ...rest]) =>
          ({ job, Crewline, ...Object.fromEntries(BASELINES.map((way, n) => [way, rest[n]])) }) as Result,
      );
      // A failure is thrown below, once every team has been stopped.
      results[index].catch(() => {});
      await team.catch(() => {});
    }
  }
  await Promise.all(Array.from({ length: availableParallelism() }, lane));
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
  const seconds = quick ? options.jobSeconds / 4 : options.jobSeconds;
  const seeds = Array.from({ length: bench.samples(options.seeds) }, (_, n) => options.firstSeed + n);
  const jobs = options.replay
    ? [replay(options.replay, options.commits, seconds)]
    : seeds.map((seed) => generate(seed, seconds));
  const results = await runAll(bench, jobs);
  const rows = [...timeRows(results), ...countRows(results)];
  if (options.replay) return rows.filter(({ value }) => !Number.isNaN(value));
  return [...rows, await ownTime(bench, 1_000, 250), ...(quick ? [] : [await ownTime(bench, 50_000, 1_000)])];
}
