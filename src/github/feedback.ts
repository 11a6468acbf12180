import { stripVTControlCharacters } from "node:util";
import type { Catalogue } from "../team/language/index.ts";
import { Refusal } from "../team/refusal.ts";
import { excerpt } from "../team/text.ts";
import type { Repository } from "./gh.ts";

const QUOTED_CHARACTERS = 6_000;
const FAILED = ["failure", "error", "timed_out", "startup_failure"];
const PASSED = ["success", "neutral", "skipped"];

/** Something on a pull request that asks for a fix. Its task's id is made from it, so it becomes a task only once. */
export interface Feedback {
  task_id: string;
  file?: string;
  /** It may take more requests, so it is asked for only when the feedback is new. */
  describe(words: Catalogue): Promise<{ title: string; content: string }>;
}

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

interface Comment {
  id: number;
  user: { login: string } | null;
  body: string;
  /** Of a review. */
  state?: string;
  /** Of a comment on a file. Its line is null once the code there has changed. */
  path?: string;
  line?: number | null;
  subject_type?: string;
  diff_hunk?: string;
  in_reply_to_id?: number;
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

/** A comment's `author_association` would not do: a member or a collaborator may have only read access. */
async function mayWrite(repository: Repository, login: string): Promise<boolean> {
  try {
    const { permission } = await repository.get<{ permission: string }>(
      `collaborators/${encodeURIComponent(login)}/permission`,
    );
    return permission === "admin" || permission === "write";
  } catch (error) {
    if (error instanceof Refusal && error.code === "TEAM_GITHUB_NOT_FOUND") return false;
    throw error;
  }
}

/** Makes the reader of a pull request's reviews and line comments. Only those by people who can write count. */
export function reviewsOf(
  repository: Repository,
  number: number,
): () => Promise<{ comments: Feedback[]; ignored: string[] }> {
  const writers = new Map<string, boolean>();
  const authorOf = ({ user }: Comment): string => user?.login ?? "ghost";
  return async () => {
    const reviews = await repository.list<Comment>(`pulls/${number}/reviews`);
    const onFiles = await repository.list<Comment>(`pulls/${number}/comments`);
    const all = [
      ...reviews.filter(({ state }) => state === "CHANGES_REQUESTED" || state === "COMMENTED"),
      ...onFiles.filter(({ line, subject_type }) => line !== null || subject_type === "file"),
    ].filter(({ body }) => body.trim());
    for (const login of all.map(authorOf))
      if (!writers.has(login)) writers.set(login, await mayWrite(repository, login));
    const counted = all.filter((comment) => writers.get(authorOf(comment)));
    const comments = counted.map(
      (comment): Feedback => ({
        task_id: `${comment.path ? "comment" : "review"}-${comment.id}`,
        file: comment.path,
        async describe(words) {
          const { path, line, body, diff_hunk = "", in_reply_to_id: first } = comment;
          const earlier = counted.filter(
            ({ id, in_reply_to_id }) => first && id < comment.id && [id, in_reply_to_id].includes(first),
          );
          const said = [...earlier, comment].map((each) => `${authorOf(each)}: ${each.body}`).join("\n\n");
          const place = [path, line].filter(Boolean).join(":");
          return {
            title: words.addressReviewTitle(excerpt(body, 60)),
            content: words.addressReview(
              place,
              said.slice(-QUOTED_CHARACTERS),
              diff_hunk.split("\n").slice(-12).join("\n").slice(-1_000),
            ),
          };
        },
      }),
    );
    return { comments, ignored: [...writers].flatMap(([login, isWriter]) => (isWriter ? [] : login)) };
  };
}
