// Other ways to do a job. They are plain git in this process: no agent starts, and no call is made.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { time } from "../sampling.ts";
import type { Sandbox } from "../sandbox.ts";
import { CONFLICT_SHARE, type Job, keepBoth, type Outcome, type Work } from "./job.ts";
import { Project } from "./project.ts";

const UNMERGED = "git diff --name-only --diff-filter=U";

class Run {
  conflicts = 0;
  repairs = 0;
  readonly project: Project;
  readonly job: Job;
  readonly #queues = new Map<string, Promise<unknown>>();

  constructor(project: Project, job: Job) {
    this.project = project;
    this.job = job;
  }

  /** Runs one piece of work at a time under each name. */
  inTurn<T>(name: string, work: () => Promise<T>): Promise<T> {
    const done = (this.#queues.get(name) ?? Promise.resolve()).then(work);
    this.#queues.set(name, done);
    return done;
  }

  /** Each free worker takes the first task in the list that is ready. */
  async inOrder(workers: number, work: (task: Work, worker: number) => Promise<unknown>): Promise<void> {
    const [waiting, done] = [new Set(this.job.tasks), new Set<string>()];
    const [free, running] = [[...Array(workers).keys()], new Set<Promise<unknown>>()];
    while (done.size < this.job.tasks.length) {
      for (const task of waiting) {
        const worker = task.spec.depends_on.every((id) => done.has(id)) ? free.shift() : undefined;
        if (worker === undefined) continue;
        waiting.delete(task);
        const each = work(task, worker).then(() => {
          done.add(task.spec.task_id);
          free.unshift(worker);
          running.delete(each);
        });
        running.add(each);
      }
      await Promise.race(running);
    }
  }

  /** The worker's worktree, which is made for its first task. */
  async worktree(worker: number): Promise<string> {
    const path = join(this.project.home, `w${worker}`);
    await this.inTurn("add", () => this.project.sh(`[ -d ${path} ] || git worktree add -qb w${worker} ${path} main`));
    return path;
  }

  async commit({ spec, seconds, edit }: Work, cwd: string): Promise<void> {
    await sleep(seconds * 1_000);
    await this.project.sh(`${edit} && git add -A && git commit -q --allow-empty -m ${spec.task_id}`, cwd);
  }

  /** A flaky failure is simply run again. */
  check(cwd: string): Promise<string> {
    return this.project.sh(`until (${this.project.check}); do :; done`, cwd);
  }

  /** Runs a merge or a rebase, and says whether it was clean. */
  async attempt(command: string, cwd: string): Promise<boolean> {
    return (await this.project.sh(`${command} >/dev/null 2>&1 || { ${UNMERGED} | grep .; }`, cwd)) === "";
  }

  async resolve(seconds: number, finish: string, cwd: string): Promise<void> {
    this.conflicts++;
    await sleep(seconds * CONFLICT_SHARE * 1_000);
    await this.project.sh(`${keepBoth(`$(${UNMERGED})`)} && git add -A && GIT_EDITOR=true ${finish}`, cwd);
  }
}

function oneWorker(run: Run): Promise<void> {
  return run.inOrder(1, async (task) => {
    await run.commit(task, run.project.root);
    await run.check(run.project.root);
  });
}

/** Each worker has a branch, into which it merges its task's prerequisites. The person merges the branches last. */
async function mergeAtTheEnd(run: Run): Promise<void> {
  const { project, job } = run;
  const commits = new Map<string, string>();
  const branches = new Set<string>();
  const merge = async (commit: string, seconds: number, cwd: string): Promise<boolean> => {
    const isClean = await run.attempt(`git merge --no-edit ${commit}`, cwd);
    if (!isClean) await run.resolve(seconds, "git commit -q", cwd);
    return isClean;
  };
  await run.inOrder(job.workers, async (task, worker) => {
    const cwd = await run.worktree(worker);
    branches.add(`w${worker}`);
    for (const id of task.spec.depends_on) await merge(commits.get(id) ?? "", task.seconds, cwd);
    await run.commit(task, cwd);
    await run.check(cwd);
    commits.set(task.spec.task_id, await project.sh("git rev-parse HEAD", cwd));
  });
  const meanSeconds = job.tasks.reduce((sum, { seconds }) => sum + seconds, 0) / job.tasks.length;
  for (const branch of branches) if (!(await merge(branch, meanSeconds, project.root))) run.repairs++;
  await run.check(project.root);
}

/** Each task starts from the person's branch. One at a time is rebased, checked and merged; a conflict gives up its turn. */
function serialQueue(run: Run): Promise<void> {
  const { project, job } = run;
  return run.inOrder(job.workers, async (task, worker) => {
    const cwd = await run.worktree(worker);
    await project.sh("git reset -q --hard main", cwd);
    await run.commit(task, cwd);
    const land = async (): Promise<boolean> => {
      if (!(await run.attempt("git rebase main", cwd))) return false;
      await run.check(cwd);
      await project.sh(`git merge -q --ff-only w${worker}`);
      return true;
    };
    while (!(await run.inTurn("land", land))) await run.resolve(task.seconds, "git rebase --continue", cwd);
  });
}

const WAYS = { "one worker": oneWorker, "merge at the end": mergeAtTheEnd, "serial queue": serialQueue };

export type Baseline = keyof typeof WAYS;

export async function runBaseline(sandbox: Sandbox, job: Job, way: Baseline): Promise<Outcome> {
  const run = new Run(await Project.create(sandbox, job), job);
  const ms = await time(() => WAYS[way](run));
  return { seconds: ms / 1_000, conflicts: run.conflicts, repairs: run.repairs, ...(await run.project.result()) };
}
