import { prerequisitesFirst } from "../../src/team/tasks/graph.ts";

/** One task, with what only the scripted worker knows about it. */
export interface Work {
  /** What is posted. */
  spec: {
    task_id: string;
    title: string;
    content: string;
    depends_on: string[];
    write_scopes: string[];
    estimate?: number;
  };
  seconds: number;
  /** The share of that time after which the edit is made. */
  editAt: number;
  /** A shell command that makes the edit. */
  edit: string;
  /** The files that it really changes. */
  paths: string[];
}

export interface Job {
  name: string;
  tasks: Work[];
  workers: number;
  scopes: "right" | "partial" | "absent";
  check: { seconds: number; isSlow?: boolean; isFlaky?: boolean };
  /** A shell command that makes the repository, in an empty folder, on the branch `main`. */
  begin: string;
  /** A shell command that prints a line for each edit that the checkout lacks. */
  listLost: string;
}

/** How one way of working did on one job. */
export interface Outcome {
  seconds: number;
  conflicts: number;
  /** Conflicts that somebody other than the author had to see to. */
  repairs: number;
  checks: number;
  commits: number;
  lost: number;
}

/** What a conflict costs, as a share of its task's time. */
export const CONFLICT_SHARE = 0.5;

/** A shell command that settles the conflicts in these files by keeping both sides. */
export const keepBoth = (files: string): string => `sed -i -E '/^(<{7}|={7}|>{7})/d' ${files}`;

/** The longer of the critical path and the work for each worker, with one check for each task. */
export function boundOf({ tasks, workers, check }: Pick<Job, "tasks" | "workers" | "check">): number {
  const byId = new Map(tasks.map((task) => [task.spec.task_id, task]));
  const ends = new Map<string, number>();
  for (const id of prerequisitesFirst(byId.keys(), (each) => byId.get(each)?.spec.depends_on ?? [])) {
    const { spec, seconds } = byId.get(id) as Work;
    ends.set(id, Math.max(0, ...spec.depends_on.map((each) => ends.get(each) ?? 0)) + seconds + check.seconds);
  }
  const total = tasks.reduce((sum, { seconds }) => sum + seconds + check.seconds, 0);
  return Math.max(total / workers, ...ends.values());
}

/** The same job, with all its times multiplied. */
export function scaled(job: Job, factor: number): Job {
  const tasks = job.tasks.map((task) => ({ ...task, seconds: task.seconds * factor }));
  return { ...job, tasks, check: { ...job.check, seconds: job.check.seconds * factor } };
}
