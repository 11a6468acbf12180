import { execFileSync } from "node:child_process";
import { resolve } from "node:path";
import { LIMITS } from "../../src/team/limits.ts";
import { excerpt, unique } from "../../src/team/text.ts";
import { boundOf, type Job, scaled, type Work } from "./job.ts";

const WORKERS = 4;
const quoted = (word: string): string => `'${word.replaceAll("'", "'\\''")}'`;

/**
 * The last commits of a repository as a job. Each waits for the last earlier one that changed any of its files, and
 * takes longer the more lines it changed. The repository itself is only read.
 */
export function replay(folder: string, count: number, seconds: number): Job {
  const git = (...args: string[]): string =>
    execFileSync("git", ["-C", folder, ...args], { encoding: "utf8", maxBuffer: Infinity }).trimEnd();
  const [base, ...commits] = git("rev-list", "--first-parent", "--reverse", `-${count + 1}`, "HEAD").split("\n");
  if (commits.length === 0) throw new Error(`${folder} needs at least two commits.`);
  const lastWriters = new Map<string, string>();
  const tasks = commits.map((commit): Work => {
    const stats = git("diff-tree", "-r", "-z", "--numstat", "--no-renames", `${commit}^`, commit);
    const files = [...stats.matchAll(/([\d-]+)\t([\d-]+)\t([^\0]+)/g)];
    const paths = files.map(([, , , path = ""]) => path);
    const lines = files.reduce((sum, [, added, removed]) => sum + (Number(added) + Number(removed) || 0), 0);
    const task_id = `c${commit.slice(0, 10)}`;
    const depends_on = unique(paths.flatMap((path) => lastWriters.get(path) ?? []));
    for (const path of paths) lastWriters.set(path, task_id);
    const size = Math.log2(2 + lines);
    const title = excerpt(git("log", "-1", "--format=%s", commit)) || task_id;
    // A scope cannot hold a pattern's characters, and the dependencies keep such files in order anyway.
    const write_scopes = paths.filter((path) => /^[\w./-]+$/.test(path)).slice(0, LIMITS.writeScopes);
    const spec = { task_id, title, content: title, depends_on, write_scopes, estimate: size };
    const edit = `git diff-tree -r -p --binary --no-renames ${commit}^ ${commit} | git apply --index --allow-empty --whitespace=nowarn`;
    return { spec, seconds: size, editAt: 0.5, edit, paths };
  });
  const job: Job = {
    name: `the last ${commits.length} commits of ${folder}`,
    tasks,
    workers: WORKERS,
    scopes: "right",
    check: { seconds: tasks.reduce((sum, task) => sum + task.seconds, 0) / tasks.length / 10 },
    begin: `git clone -q --no-checkout ${quoted(resolve(folder))} . && git checkout -qB main ${base}`,
    listLost: `git diff --name-only HEAD ${commits.at(-1)}`,
  };
  return scaled(job, seconds / boundOf(job));
}
