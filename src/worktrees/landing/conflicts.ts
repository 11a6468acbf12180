// How an author meets work that landed before its own.
import { findTask, recallTasks } from "../../team/tasks/lookup.ts";
import { named } from "../../team/tasks/words.ts";
import { excerpt, headOf, unique } from "../../team/text.ts";
import { withLock } from "../checkout.ts";
import { type Delta, diffOf, type Merged, mergeTrees, sidesOf } from "../commits.ts";
import { attempt, entries, git } from "../git.ts";
import { refPart, setRef } from "../refs.ts";
import type { Site } from "./site.ts";

/** Markers that Crewline left. Version 0.1 named the sides by their hashes. */
export const OWN_MARKER = "^(<{7,}|>{7,}) (crewline/|[0-9a-f]{40})";
export const ANY_MARKER = "^(<{7}|>{7}) ";

const CHANGES_SHOWN = 5;
const DIFF_BYTES = 3_000;
/** Past this, naming each file would overflow a command line. */
const PATHS_NAMED = 200;

/** Those of `paths` that have a line like `pattern` in this tree. */
export async function filesWith(
  cwd: string,
  tree: string,
  pattern: string,
  paths: readonly string[],
): Promise<string[]> {
  if (paths.length === 0) return [];
  const only = paths.length > PATHS_NAMED ? [] : paths;
  const { stdout } = await attempt(cwd, ["grep", "-l", "-z", "-E", "--no-color", pattern, tree, "--", ...only]);
  const found = new Set(entries(stdout));
  return paths.filter((path) => found.has(`${tree}:${path}`));
}

/** The newest commits that `tip` has and `base` lacks, with the task behind each. With `paths`, those that touch them. */
async function commitsSince(
  { project }: Site,
  base: string,
  tip: string,
  paths: readonly string[],
): Promise<{ subject: string; task_id?: string }[]> {
  const format = "--format=%(trailers:key=Crewline-Task,valueonly,separator=%x2C) %s";
  const range = ["--cherry-pick", "--right-only", `--max-count=${CHANGES_SHOWN}`, `${base}...${tip}`];
  const log = await git(project.root, ["rev-list", "--no-commit-header", format, ...range, "--", ...paths]);
  return log.split("\n").flatMap((line) => {
    const [, task_id, subject] = /^([^ ,]*)\S* (.*)/.exec(line) ?? [];
    return subject ? { subject, task_id: task_id || undefined } : [];
  });
}

/** The title, note and diff of what landed between `base` and `tip`. With `paths`, as far as it touches them. */
export async function describeMet(
  site: Site,
  base: string,
  tip: string,
  files: readonly string[] = [],
): Promise<string> {
  const paths = files.slice(0, PATHS_NAMED);
  const commits = await commitsSince(site, base, tip, paths);
  const diff = await diffOf(site.project.root, { base, commit: tip }, paths);
  const shown = headOf(diff, DIFF_BYTES);
  const rest = shown === diff ? "" : `\n[Cut. All of it: git diff ${base.slice(0, 12)} ${tip.slice(0, 12)}]`;
  return site.team.peek((view) => {
    recallTasks(view, unique(commits.flatMap(({ task_id }) => task_id ?? [])));
    const changes = commits.map(({ subject, task_id }) => {
      const task = task_id === undefined ? undefined : findTask(view, task_id);
      return task ? `${named(task)} by ${task.assignee}: ${excerpt(task.note, 400)}` : excerpt(subject);
    });
    return view.words.changesMet(changes.join("\n"), shown + rest);
  });
}

/** Like `replay`, but its conflict markers name each side by its task. `own` is a commit of the author's side. */
export async function replayNamingSides(
  site: Site,
  delta: Delta,
  tip: string,
  task_id: string,
  conflicts: readonly string[],
): Promise<Merged & { own: string }> {
  const { project } = site;
  const [ours, own] = await sidesOf(project.root, delta, tip);
  const [met] = await commitsSince(site, delta.base, tip, conflicts.slice(0, PATHS_NAMED));
  const other = met?.task_id?.replace(/[^\p{L}\p{N}._-]/gu, "") || "base";
  const [landed, yours] = [`crewline/landed/${refPart(other)}`, `crewline/yours/${refPart(task_id)}`];
  // Git labels a side with the name that it is given, so for a moment these are refs.
  return withLock(project, "sides", async () => {
    try {
      await setRef(project, `refs/${landed}`, ours);
      await setRef(project, `refs/${yours}`, own);
      return { ...(await mergeTrees(project.root, landed, yours)), own };
    } finally {
      for (const name of [landed, yours]) await attempt(project.root, ["update-ref", "-d", `refs/${name}`]);
    }
  });
}
