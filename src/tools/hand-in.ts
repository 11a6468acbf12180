// Getting a task's work through the check, wherever it was done. The journal is not locked meanwhile.
import { isThisHost } from "../supervisor/home.ts";
import { isIsolated } from "../team/landing/lookup.ts";
import type { Member } from "../team/roster/state.ts";
import { type Check, checkFor } from "../team/tasks/check.ts";
import type { Completion } from "../team/tasks/complete.ts";
import type { Task } from "../team/tasks/task.ts";
import { listOf } from "../team/text.ts";
import type { HandIn } from "../worktrees/landing/hand-in.ts";
import type { Session } from "./session.ts";
import type { Call } from "./tool.ts";

async function checkSharedFolder({ session, signal }: Call, { run }: Member, check: Check): Promise<void> {
  // That is the member's own host, where it runs commands anyway.
  if (run?.ssh) return (await import("../agents/ssh/near-end.ts")).runRemoteCheck(check, run.ssh, signal);
  session.requireHost("run the team's check command");
  await (await import("../worktrees/shared-folder.ts")).checkInPlace(
    session.team,
    check,
    run?.cwd ?? session.cwd,
    signal,
  );
}

/** `complete` journals the work once it has passed. */
export async function handInWork<T>(
  call: Call,
  author: Member,
  task: Task,
  given: HandIn,
  complete: (completion: Completion) => Promise<T>,
): Promise<T> {
  const { session, signal } = call;
  const passed = await session.peek(({ state }) => checkFor(state, task));
  if (isIsolated(author)) {
    // One that this host launched over ssh calls over HTTP, but its mirror is here and its check runs there.
    if (!author.run?.ssh || !isThisHost(session.team, author.run)) session.requireHost("hand in a worktree");
    const { handIn } = await import("../worktrees/landing/hand-in.ts");
    const { siteOf } = await import("../worktrees/landing/site.ts");
    const place = await siteOf(session.team, author, signal);
    return handIn(place, task, given, (handedIn) => complete({ ...handedIn, passed }));
  }
  if (passed && !given.isWaived) await checkSharedFolder(call, author, passed);
  return complete({ note: given.note, passed });
}

/** Tells whoever works in the shared folder that teammates in worktrees do not have its edits. */
export async function uncommittedNotice(session: Session, author: Member): Promise<string | undefined> {
  const { hasWorktrees, words } = await session.team.peek(({ state, words }) => ({
    hasWorktrees: state.landing.branches.length > 0,
    words,
  }));
  if (!hasWorktrees || isIsolated(author) || author.run?.ssh || !session.mayAct) return undefined;
  const folder = author.run?.cwd ?? session.cwd;
  const files = await (await import("../worktrees/git.ts")).editsIn(folder).catch(() => []);
  return files.length > 0 ? words.sharedWorkUncommitted(folder, listOf(files, 20)) : undefined;
}
