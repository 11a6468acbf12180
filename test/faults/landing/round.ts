import { execFileSync } from "node:child_process";
import { appendFileSync, copyFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Crewline } from "../../../bench/products/crewline.ts";
import { run, type Sandbox } from "../../../bench/sandbox.ts";
import { withFirstCommit } from "../../worktrees/repository.ts";
import { Dice } from "../harness/dice.ts";
import type { History } from "../harness/history.ts";

export interface LandingOptions {
  seed: number;
  /** The round adds tasks until so many have landed, and at least one process was killed. */
  landings: number;
  /** About one git command in so many kills the process that ran it. */
  killOneIn: number;
  workers?: number;
  /** Another copy of `bin/crewline.js`. */
  launcher?: string;
}

/** What a round leaves for the checker. */
export interface Aftermath {
  /** Runs git in the person's checkout, which has had its last merge. */
  git(...args: string[]): string;
  events: History["events"];
  /** The lines that the person committed. */
  personsLines: string[];
  /** For each kill, the kind of process and the git command that it was at. */
  kills: string[];
}

const here = (name: string) => join(import.meta.dirname, name);
const FILES = {
  "version.txt": "first\n",
  "uses/first": "first\n",
  "hot/0": "0\n",
  "hot/1": "1\n",
  "own/0": "",
  "mine/0": "",
};
/** A round in which no task ends for this long has hung. */
const PATIENCE_MS = 240_000;

function randomTask(dice: Dice, number: number) {
  const task_id = `t${number}`;
  const file = dice.chance(0.35) ? `hot/${dice.pick([0, 1])}` : `own/${task_id}`;
  const title = `write ${file} ${dice.weighted({ plainly: 12, use: 4, rename: 2, draft: 2 })}`;
  return { task_id, title, reviewers: dice.chance(0.2) ? ["lead"] : [] };
}

/** Has launched teammates land changes under kills, while the person commits and merges. It judges nothing. */
export async function runLandings(sandbox: Sandbox, options: LandingOptions): Promise<Aftermath> {
  const { seed, landings, killOneIn, workers = 4 } = options;
  const [team, dice] = [new Crewline(sandbox), new Dice(`${seed} landing`)];
  const [dir, round] = [sandbox.folder(), sandbox.folder()];
  const { env } = team.command([]);
  const REAL_GIT = execFileSync("sh", ["-c", "command -v git"], { env, encoding: "utf8" }).trim();
  for (const folder of ["bin", "flaked"]) mkdirSync(join(round, folder));
  copyFileSync(here("git.sh"), join(round, "bin", "git"));
  team.launcher = options.launcher ?? team.launcher;
  team.env = { PATH: `${round}/bin:${env.PATH}`, ROUND: round, REAL_GIT, SEED: `${seed}`, KILL_ONE_IN: `${killOneIn}` };
  const inProject = (...args: string[]) => ({ ...team.command(args), cwd: dir });
  const cli = (...args: string[]) => run(inProject(...args));

  execFileSync("git", ["init", "-q", "-b", "main"], { cwd: dir, env });
  const { git: gitIn } = withFirstCommit({ dir, env }, FILES);
  const git = (...args: string[]) => gitIn(dir, ...args);
  const agent = {
    ...{ driver: "acp", command: process.execPath, args: [here("../../teammates/acp-agent.mjs")] },
    env: { TRANSCRIPTS: round, PLAYBOOK: here("worker.mjs") },
  };
  const settings = { clis: JSON.stringify({ agent }), check_command: `sh ${here("check.sh")}`, check_writable: round };
  const patient = { max_turns_without_progress: 100_000, max_review_rounds: 20, disposal_timeout_ms: 1_000 };
  await cli("init", ...Object.entries({ ...settings, ...patient }).map(([name, value]) => `--set=${name}=${value}`));
  // The lead's server also replaces a supervisor that was killed.
  const lead = await sandbox.connect(await team.server("lead"));
  const tell = (tool: string, args = {}) => lead.call(tool, args).catch(() => "");
  const personsLines: string[] = [];

  function commitAsPerson() {
    const line = `person${personsLines.length}`;
    const kind = dice.weighted({ own: 6, amend: 2, hot: 1, use: 1 });
    personsLines.push(line);
    appendFileSync(join(dir, kind === "hot" ? "hot/0" : `mine/${line}`), `${line}\n`);
    if (kind === "use") copyFileSync(join(dir, "version.txt"), join(dir, "uses", line));
    git("add", "--all");
    git("commit", ...(kind === "amend" && personsLines.length > 1 ? ["--amend", "--no-edit"] : ["-m", line]));
  }

  /** Reviews and cancels at random, and returns how many tasks are open and completed. */
  async function manage() {
    const board = await lead.call("view_task");
    const open = [...board.matchAll(/^(\S+) \[(\w+)/gm)];
    for (const [, task_id, status] of open.filter(([, id]) => /^t\d/.test(id))) {
      if (status !== "pending" && dice.chance(0.004)) await tell("update_task", { task_id, action: "cancel" });
      else if (status === "in_review") {
        const verdict = dice.weighted({ pass: 6, fail: 1, drop: 1 });
        await tell("verify_task", { task_id, decision: verdict === "pass" ? "pass" : "fail", feedback: "No" });
        if (verdict === "drop") await tell("update_task", { task_id, action: "cancel" });
      }
    }
    return { open: open.length, completed: Number(/Not shown: (\d+) completed/.exec(board)?.[1] ?? 0) };
  }

  let [created, acted, progress] = [0, 0, { completed: 0, at: performance.now() }];
  /** Runs the team until `target` tasks are completed and none is open. */
  async function work(target: number) {
    for (;;) {
      const { open, completed } = await manage();
      if (completed >= target && open === 0) return;
      if (completed > progress.completed) progress = { completed, at: performance.now() };
      if (performance.now() - progress.at > PATIENCE_MS) throw new Error(`The round hangs:\n${await cli("status")}`);
      const wanted = Math.min(2 * workers - open, target - completed - open);
      const tasks = Array.from({ length: Math.max(wanted, 0) }, () => randomTask(dice, created++));
      if (tasks.length > 0) await lead.call("create_task", { tasks });
      if (completed < target && completed >= acted + 4) {
        acted = completed;
        if (dice.chance(0.6)) commitAsPerson();
        if (dice.chance(0.6)) await cli("merge").catch(() => {});
      }
      await sleep(150);
    }
  }

  try {
    for (let number = 1; number <= workers; number++) {
      await cli("spawn", `w${number}`, "--cli=agent", "--isolation=worktree", "--prompt=Work");
    }
    writeFileSync(join(round, "armed"), "");
    for (let target = landings; target === landings || !existsSync(join(round, "kills")); target++) await work(target);
    rmSync(join(round, "armed"));
    // A merge that is refused leaves a task, and the next one must succeed.
    await cli("merge").catch(() => work(0).then(() => cli("merge")));
  } finally {
    writeFileSync(join(round, "over"), "");
    rmSync(join(round, "armed"), { force: true });
    await cli("stop");
  }
  const lines = (text: string) => text.split("\n").filter(Boolean);
  const events = lines(await cli("export"))
    .slice(1)
    .map((line) => JSON.parse(line));
  const kills = existsSync(join(round, "kills")) ? lines(readFileSync(join(round, "kills"), "utf8")) : [];
  return { git, events, personsLines, kills };
}
