import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { commandIn, run, type Sandbox } from "../sandbox.ts";
import type { Job, Outcome } from "./job.ts";

export const IDENTITY = "[user]\nname = Bench\nemail = bench@localhost\n";
/** A flaky check fails once in this many runs. */
const FLAKY_EVERY = 8;

/** A job's repository, and a check that counts its runs. */
export class Project {
  readonly root: string;
  /** For all that is no part of the repository. */
  readonly home: string;
  readonly #job: Job;
  readonly #runs: string;
  #base = "";

  private constructor(sandbox: Sandbox, job: Job) {
    [this.root, this.home] = [sandbox.folder(), sandbox.folder()];
    this.#job = job;
    this.#runs = join(this.home, "checks");
  }

  static async create(sandbox: Sandbox, job: Job): Promise<Project> {
    const project = new Project(sandbox, job);
    writeFileSync(join(project.home, ".gitconfig"), IDENTITY);
    writeFileSync(project.#runs, "");
    await project.sh(job.begin);
    project.#base = await project.sh("git rev-parse HEAD");
    return project;
  }

  get check(): string {
    const { seconds, isFlaky } = this.#job.check;
    const verdict = isFlaky ? `[ $((run % ${FLAKY_EVERY})) != 0 ]` : "true";
    return `echo >> ${this.#runs}; run=$(wc -l < ${this.#runs}); sleep ${seconds.toFixed(3)}; ${verdict}`;
  }

  async sh(script: string, cwd = this.root): Promise<string> {
    return (await run({ ...commandIn(this.home, ["sh"]), cwd }, script)).trim();
  }

  /** What the person's branch holds at the end. */
  async result(): Promise<Pick<Outcome, "checks" | "commits" | "lost">> {
    return {
      checks: readFileSync(this.#runs, "utf8").length,
      commits: Number(await this.sh(`git rev-list --count ${this.#base}..HEAD`)),
      lost: (await this.sh(this.#job.listLost)).split("\n").filter(Boolean).length,
    };
  }
}
