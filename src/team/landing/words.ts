export const workWords = {
  workConflicts: (task: string, files: string): string =>
    `The work that ${task} builds on is now in your worktree, with conflicts in: ${files}. ` +
    "Edit those files to keep what both sides meant, and remove the conflict markers. Then do the task.",
  workNotBrought: (task: string, commits: string, reason: string): string =>
    `The work that ${task} builds on could not be brought into your worktree. ${reason} Then run: git merge ${commits}`,
  workUncommitted: (task: string, folder: string, files: string): string =>
    `${task} builds on work done in ${folder}. These files there are not committed, so your worktree lacks their ` +
    `changes: ${files}. Read them there if the task needs them.`,
  workUnmerged: (task: string, authors: string): string =>
    `${task} builds on work by ${authors} that is not in your folder yet. ` +
    "An operator brings it in with merge_work; if you are not one, ask the lead.",
  workDiff: (author: string, folder: string, diff: string): string =>
    `${author} works in ${folder}. The change to review:\n${diff || "None: no file was changed."}`,
};
