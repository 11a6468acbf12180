import type { Task } from "../tasks/task.ts";
import { lines, named } from "../tasks/words.ts";

export interface WorktreeFacts {
  /** The person's branch. */
  base: string;
  /** The first of its ten ports. */
  port: number;
}

export const landingWords = {
  worktreeBrief: ({ base, port }: WorktreeFacts): string =>
    lines(
      `You work in your own git worktree. Each task starts from the branch ${base} plus the team's finished work.`,
      "Completing a task turns all your edits into one commit, so you need not commit. Its message is the task's " +
        "title and your note, or `message` if you give one.",
      "Do not switch branches, merge or use git stash: all worktrees share one stash, and a sandbox refuses it.",
      `Ports ${port} to ${port + 9} are yours, from $CREWLINE_PORT.`,
      "If your commands are sandboxed, a server is reachable only from the command that starts it. To keep one up " +
        "for the person or for later commands, start it outside the sandbox, which asks for approval. " +
        "`curl -s localhost:PORT/path` then needs no approval outside the sandbox.",
    ),
  checkBrief: (command: string): string => `A task is complete only when this check passes: ${command}`,

  filesRewritten: (files: string): string =>
    `Crewline changed these files in your worktree; read them again: ${files}.`,
  workRestored: (task: string, author: string): string => `Your worktree has ${author}'s unfinished work on ${task}.`,
  workSetAside: (task: string, commit: string): string =>
    `Your edits for ${task} that did not land were moved out of your worktree, and saved as ${commit}.`,
  markedConflicts: (files: string): string =>
    `Conflicts are marked in: ${files}. Edit them to keep what both sides meant, and remove the markers.`,
  unmarkedConflicts: (files: string, own: string): string =>
    `These conflict without markers (binary, moved, or deleted on one side): ${files}. Your version is in ` +
    `git show ${own}:PATH. Leave each as it should be, and name it in \`paths\` when you complete.`,
  changesMet: (changes: string, diff: string): string => lines("It met:", changes, diff),
  claimToStart: (task: string): string =>
    `Call claim_task(task_id=${task}) before you edit anything: that gets your worktree ready for it.`,
  worktreeNotReady: (reason: string): string => `Your worktree could not be made ready. ${reason}`,

  conflictsWithLanded: (files: string): string => `It conflicts with work that landed first, in: ${files}.`,
  failsBesideLanded: (failure: string): string => `The check ${failure} on top of the work that landed first.`,
  tipFailsToo:
    "The check also fails without your change. If that is not yours to fix, tell the lead and end your turn.",
  notLanded: (task: Task): string =>
    lines(`${named(task)} did not land. Fix this, then complete it again:`, task.feedback),
  tipFailsNotice: (output: string): string =>
    lines(
      "The check fails on the team's branch with no change on top, so only a change that fixes it can land. " +
        "The person can let one through: crewline task complete ID --no-check",
      output,
    ),
  checkFlaky: (task: string): string => `The check failed on ${task} and then passed on the same files. It is flaky.`,

  sharedWorkUncommitted: (folder: string, files: string): string =>
    `Worktrees get the work done in ${folder} only once it is committed. These files there are not: ${files}.`,
  landedWorkUnmerged: (task: string, prerequisites: string): string =>
    `${task} builds on ${prerequisites}, which landed but is not in your folder yet. ` +
    "An operator brings it in with merge_work; if you are not one, ask the lead.",
  savedWorkExists: (task: string, base: string, commit: string): string =>
    `There is earlier work on ${task}, which is not in your folder: git diff ${base} ${commit}`,

  stillLanding: "It is waiting to land. End your turn: you are told if it comes back.",
  cameBack: (task: string): string => `${task} did not land, and is yours again. The notice says why.`,

  changeToReview: (commit: string, diff: string): string =>
    `The change to review, ${commit}:\n${diff || "None: no file was changed."}`,
  resolutionToReview: (commit: string, diff: string): string =>
    `This passed its review, but could not land. The change is now ${commit}; only this differs:\n${diff}`,
  changePassedCheck: "It has passed the team's check.",
  changeSkippedCheck: "The person let it skip the team's check.",
  changeInsists: (paths: string): string => `The author insisted on these paths, which Crewline questioned: ${paths}.`,
  reviewCopy: (folder: string): string => `You have a copy to run and write in: ${folder}`,

  reconcileTitle: (branch: string): string => `Reconcile the team's work with ${branch}`,
  reconcileContent: (branch: string, problem: string): string =>
    lines(
      `The landed work cannot be merged into ${branch}. ${problem}`,
      "This task needs a worktree, where it starts with both sides. Make them work together, then complete it.",
    ),
  carryOverTitle: (task: string): string => `Land the work of ${task}`,
  carryOverContent: (task: string, problem: string): string =>
    lines(
      `${task} was completed on a branch of its own, and could not be put on the team's branch. ${problem}`,
      "This task needs a worktree, where it starts with that work. Put it right, then complete it.",
    ),
  mayHoldRejectedWork: "Its commit may also hold work that was turned down: take that out.",
  revertTitle: (title: string): string => `Revert "${title}"`,
  revertContent: (task: string): string => `Undo the change that ${task} made.`,
};
