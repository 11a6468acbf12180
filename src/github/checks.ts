import { stripVTControlCharacters } from "node:util";
import { excerpt } from "../team/text.ts";
import { type Feedback, QUOTED_CHARACTERS } from "./feedback.ts";
import type { Repository } from "./gh.ts";

const FAILED = ["failure", "error", "timed_out", "startup_failure"];
const PASSED = ["success", "neutral", "skipped"];

export interface Checks {
  count: number;
  isPending: boolean;
  failed: Feedback[];
  /** The names of all that have ended without passing, such as those that were cancelled. */
  notPassed: string[];
}

interface CheckRun {
  id: number;
  name: string;
  conclusion: string | null;
  app: { slug: string } | null;
  output: { title: string | null; summary: string | null; text: string | null };
}

interface Status {
  id: number;
  context: string;
  state: string;
  description: string | null;
  target_url: string | null;
}

/** The end of a job's log as far as its last error. After that, the runner only tidies up. */
async function logOf(repository: Repository, { id, app }: CheckRun): Promise<string> {
  // Logs expire, and a token may not be allowed to read them. The task is worth having without.
  const log = app?.slug === "github-actions" ? await repository.text(`actions/jobs/${id}/logs`).catch(() => "") : "";
  const lines = log.split(/\r?\n/);
  const shown = lines.slice(0, lines.findLastIndex((line) => line.includes("##[error]")) + 1 || undefined).slice(-200);
  return stripVTControlCharacters(shown.map((line) => line.replace(/^\uFEFF?\S+Z /, "")).join("\n"));
}

/** The check runs and the commit statuses of a commit. */
export async function checksOf(repository: Repository, commit: string): Promise<Checks> {
  const runs = await repository.list<CheckRun>(`commits/${commit}/check-runs`, "check_runs");
  const statuses = await repository.list<Status>(`commits/${commit}/status`, "statuses");
  const all = [
    ...runs.map((run) => ({
      task_id: `check-${run.id}`,
      name: run.name,
      outcome: run.conclusion ?? "pending",
      output: async () => [run.output.title, run.output.summary, run.output.text, await logOf(repository, run)],
    })),
    ...statuses.map(({ id, context: name, state: outcome, description, target_url }) => ({
      task_id: `status-${id}`,
      name,
      outcome,
      output: async () => [description, target_url],
    })),
  ];
  const failed = all
    .filter(({ outcome }) => FAILED.includes(outcome))
    .map(
      ({ task_id, name, output }): Feedback => ({
        task_id,
        async describe(words) {
          const said = (await output()).filter(Boolean).join("\n").slice(-QUOTED_CHARACTERS);
          return { title: words.fixCheckTitle(excerpt(name, 100)), content: words.fixCheck(said) };
        },
      }),
    );
  const notPassed = all.flatMap(({ name, outcome }) => ([...PASSED, "pending"].includes(outcome) ? [] : name));
  return { count: all.length, isPending: all.some(({ outcome }) => outcome === "pending"), failed, notPassed };
}
