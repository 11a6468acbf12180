import { Dice } from "../../test/faults/harness/dice.ts";
import { prose } from "../workloads.ts";
import { boundOf, type Job, scaled, type Work } from "./job.ts";

const TASKS = 24;
const WORKERS = [2, 4, 4, 8, 16];
const SCOPES = ["right", "partial", "absent"] as const;
const SHARED = ["shared/routes.txt", "shared/schema.txt"];

/** For each shape, the earlier tasks that task `n` depends on. */
const SHAPES: Record<string, (n: number, dice: Dice) => number[]> = {
  // Chains of 6, 4, 4 and 2 tasks, beside tasks that stand alone.
  chains: (n) => (n < 16 && ![0, 6, 10, 14].includes(n) ? [n - 1] : []),
  // Three fans: a root, six tasks on it, and one that joins them.
  fans(n) {
    const root = n - (n % 8);
    return n === root ? [] : n % 8 < 7 ? [root] : [1, 2, 3, 4, 5, 6].map((step) => root + step);
  },
  layers: (n, dice) => (n < 8 ? [] : [...new Set([0, 1].map(() => n - (n % 8) - 8 + Math.floor(dice.below(8))))]),
  "hot file": () => [],
};

function shuffled<T>(items: readonly T[], dice: Dice): T[] {
  const drawn = items.map((item) => ({ item, place: dice.below(1) }));
  return drawn.sort((a, b) => a.place - b.place).map(({ item }) => item);
}

function ownWork(n: number, seconds: number, shared: string[] = []): Work {
  const task_id = `t${n}`;
  const paths = [`src/part${n % 6}/${task_id}.txt`, ...shared];
  const edit = [`mkdir -p src/part${n % 6}`, ...paths.map((path) => `echo ${task_id} >> ${path}`)].join(" && ");
  const spec = { task_id, title: `Write part ${n}`, content: prose(300), depends_on: [], write_scopes: paths };
  return { spec, seconds, editAt: 0, edit, paths };
}

/** A repository with the shared files and `files` others, a hundred to a folder. */
function setting(tasks: readonly Work[], files: number): Pick<Job, "begin" | "listLost"> {
  const folders = `for d in $(seq ${files / 100}); do mkdir -p lib/$d; for f in $(seq 100); do echo $d $f > lib/$d/$f.txt; done; done`;
  const shared = SHARED.map((path) => `echo start > ${path}`).join(" && ");
  const wanted = tasks.flatMap(({ spec, paths }) =>
    paths.map((path) => `grep -qsx ${spec.task_id} ${path} || echo ${path}`),
  );
  return {
    begin: `git init -qb main && mkdir shared && ${shared} && ${folders} && git add . && git commit -qm Begin`,
    listLost: wanted.join("\n"),
  };
}

/** Tasks that name one file take turns, so no schedule without conflicts is shorter than this. */
function timeOnOneFile({ tasks, check }: Job): number {
  const timeOn = (file: string): number =>
    tasks.reduce((sum, { paths, seconds }) => sum + (paths.includes(file) ? seconds + check.seconds : 0), 0);
  return Math.max(...SHARED.map(timeOn));
}

/** The job of one seed, stretched so that it could be done in about `seconds`. Sixty seeds in a row hold every mix. */
export function generate(seed: number, seconds: number): Job {
  const dice = new Dice(`job ${seed}`);
  const nth = <T>(items: readonly T[]): T => items[seed % items.length] as T;
  const [[shape, prerequisites], scopes, workers] = [nth(Object.entries(SHAPES)), nth(SCOPES), nth(WORKERS)];
  const checks = workers === 8 ? "slow" : dice.weighted({ quick: 2, flaky: 1 });
  const estimates = dice.pick(["right", "wrong", "no"]);
  const numbers = [...Array(TASKS).keys()];
  const sharing = shuffled(numbers, dice).slice(0, TASKS / (shape === "hot file" ? 3 : 6));

  const tasks = numbers.map((n): Work => {
    const work = ownWork(
      n,
      0.5 * 3 ** dice.below(1.15),
      sharing.includes(n) ? [SHARED[sharing.indexOf(n) % 2] ?? ""] : [],
    );
    const error = estimates === "wrong" ? 3 ** (dice.below(2) - 1) : 1;
    const isDeclared = scopes === "right" || (scopes === "partial" && dice.chance(0.5));
    const spec = {
      ...work.spec,
      depends_on: prerequisites(n, dice).map((each) => `t${each}`),
      write_scopes: isDeclared ? work.paths : [],
      estimate: estimates === "no" ? undefined : Math.ceil(10 * work.seconds * error),
    };
    return { ...work, spec, editAt: 0.1 + dice.below(0.7) };
  });
  const job: Job = {
    name: `seed ${seed}: ${shape}, ${workers} workers, ${scopes} scopes, ${estimates} estimates, ${checks} check`,
    // The order in which a lead writes tasks down says nothing of which should go first.
    tasks: shuffled(tasks, dice),
    workers,
    scopes,
    check: { seconds: checks === "slow" ? 0.5 : 0.1, isSlow: checks === "slow", isFlaky: checks === "flaky" },
    ...setting(tasks, 100),
  };
  return scaled(job, seconds / Math.max(boundOf(job), timeOnOneFile(job)));
}

/** One worker, no check and tasks that take no time: what is left is Crewline's own. */
export function instantJob(files: number, count: number): Job {
  const tasks = Array.from({ length: count }, (_, n) => ownWork(n, 0));
  return {
    name: `${files} files`,
    tasks,
    workers: 1,
    scopes: "right",
    check: { seconds: 0 },
    ...setting(tasks, files),
  };
}
