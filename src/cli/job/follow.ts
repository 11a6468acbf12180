import { checksOf } from "../../github/checks.ts";
import type { Feedback } from "../../github/feedback.ts";
import type { Repository } from "../../github/gh.ts";
import type { PullRequest } from "../../github/pull-request.ts";
import { reviewsOf } from "../../github/reviews.ts";
import { pause } from "../../system/pause.ts";
import { Refusal } from "../../team/refusal.ts";
import { count } from "../../team/report/figures.ts";
import { resumeTeam } from "../../team/runs/orders.ts";
import { createTasks, type TaskSpec } from "../../team/tasks/create.ts";
import { findTask, recallTasks } from "../../team/tasks/lookup.ts";
import { listOf } from "../../team/text.ts";
import type { Session } from "../../tools/session.ts";
import type { Pushed } from "../../worktrees/landing/push.ts";
import { say } from "../output.ts";
import { watchJob } from "./watch.ts";

/** Checks appear one by one after a push, so a result counts only once this many looks in a row have shown it. */
const LOOKS_TO_SETTLE = 2;
/** After this many looks with no check at all, the repository is taken to have none. */
const LOOKS_FOR_A_FIRST_CHECK = 5;
/** GitHub may fail now and then. This many failures in a row end the command. */
const FAILED_LOOKS = 4;

export interface FollowOptions {
  rounds: number;
  /** Seconds between looks. */
  interval: number;
  signal: AbortSignal;
  /** What was pushed last. */
  commit: string;
  push(): Promise<Pushed>;
}

async function unseen(session: Session, feedback: readonly Feedback[]): Promise<Feedback[]> {
  return session.read((view) => {
    recallTasks(
      view,
      feedback.map(({ task_id }) => task_id),
    );
    return feedback.filter(({ task_id }) => !findTask(view, task_id));
  });
}

/** Makes a task of each piece of feedback, and waits until the team has finished those and all others. */
async function fix(session: Session, feedback: readonly Feedback[], signal: AbortSignal): Promise<void> {
  const { words, seq } = await session.read(({ words, state }) => ({ words, seq: state.seq }));
  const specs: TaskSpec[] = [];
  for (const { task_id, file, describe } of feedback) {
    specs.push({ task_id, ...(await describe(words)), write_scopes: file && !file.includes("*") ? [file] : [] });
  }
  await session.write((draft, me) => {
    resumeTeam(draft);
    createTasks(draft, me, specs);
  });
  const failure = await watchJob(session, seq, signal);
  if (failure) throw failure;
}

/** Has the team fix what fails and what reviewers ask for, until the checks pass and no comment is new. */
export async function followPullRequest(
  session: Session,
  github: Repository,
  number: number,
  options: FollowOptions,
): Promise<void> {
  const { rounds, interval, signal, push } = options;
  const judged = new Set<string>();
  let pushed = options.commit;
  let round = 0;
  let quietLooks = 0;
  let failedLooks = 0;

  async function look() {
    const { state, head } = await github.get<PullRequest>(`pulls/${number}`);
    return { state, commit: head.sha, checks: await checksOf(github, head.sha), ...(await reviewsOf(github, number)) };
  }

  async function fixAndPush(feedback: readonly Feedback[]): Promise<void> {
    await fix(session, feedback, signal);
    pushed = (await push()).commit;
    quietLooks = 0;
  }

  // An earlier run may have been stopped in the middle of a round.
  if (await session.read(({ state }) => state.board.size > 0)) await fixAndPush([]);
  say("Waiting for the checks.");
  for (; ; await pause(interval * 1_000, signal)) {
    if (signal.aborted)
      throw new Refusal("WAIT_ABORTED", "The pull request is no longer followed.", "Run the same command to carry on.");
    const seen = await look().catch((error) => (++failedLooks < FAILED_LOOKS ? undefined : Promise.reject(error)));
    if (!seen) continue;
    failedLooks = 0;
    const { state, commit, checks, comments, ignored } = seen;
    if (state === "closed") return say("The pull request is closed.");
    // For a moment after a push, GitHub still shows the commit before.
    const isStale = commit !== pushed && judged.has(commit);
    quietLooks = checks.isPending || isStale ? 0 : quietLooks + 1;
    if (quietLooks < (checks.count > 0 ? LOOKS_TO_SETTLE : LOOKS_FOR_A_FIRST_CHECK)) continue;
    judged.add(commit);
    const feedback = await unseen(session, [...checks.failed, ...comments]);
    const left = listOf(feedback.map(({ task_id }) => task_id));
    if (feedback.length > 0 && round < rounds) {
      say(`Round ${++round} of ${rounds}: ${left}`);
      await fixAndPush(feedback);
      continue;
    }
    if (ignored.length > 0) say(`Left alone: comments by ${listOf(ignored)}, who cannot write to the repository.`);
    if (feedback.length > 0)
      throw new Refusal(
        "LIMIT_EXCEEDED",
        `After ${count(rounds, "round")}, this is left: ${left}.`,
        "Look at it, or follow again.",
      );
    if (checks.notPassed.length > 0)
      throw new Refusal(
        "CHECK_FAILED",
        `The team has no fix for ${listOf(checks.notPassed)}.`,
        "See crewline report, or run that check again.",
      );
    return say(
      checks.count > 0
        ? "The checks pass, and no review comment is new."
        : "No check has started, and no review comment is new.",
    );
  }
}
