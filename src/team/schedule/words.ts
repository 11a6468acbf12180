import type { Task } from "../tasks/task.ts";
import { lines, named } from "../tasks/words.ts";
import { excerpt } from "../text.ts";

/** The length of a note in the lead's digest. */
export const BRIEF_NOTE = 160;

export const scheduleWords = {
  completedInBrief: (task: Task): string =>
    `${task.assignee} completed ${named(task)}. ${excerpt(task.note, BRIEF_NOTE)}`.trim(),
  buildsOn: (task: string, notes: string): string => `${task} builds on:\n${notes}`,
  editsClash: (other: Task, files: string): string =>
    `${other.assignee} is changing the same lines as you, for ${named(other)}, in: ${files}. Keep your edit there ` +
    "small and carry on: whoever completes second resolves the conflict. Send no mail unless your aims are at odds.",
  clashLanded: (landed: Task, files: string, commit: string): string =>
    lines(
      `${named(landed)} has landed, and changed the same lines as you in: ${files}. Its note: ${excerpt(landed.note, 400)}`,
      `git show ${commit} has the change. Do not merge it: completing your task brings it in, with the conflict marked.`,
    ),
  readyToMerge: "The work has landed on the team's branch. merge_work, with no name, brings it into your folder.",
  landsMeanwhile: "It lands by itself, and your worktree may not have it yet. Go on with:",
  endYourTurn: "End your turn: you are woken when there is something for you.",
  workerFailed: (cli: string, error: string): string =>
    `A ${cli} worker did not start: ${error} No more of that kind are launched until a task is added or settings change.`,
  reviewersMissing: (names: string): string => `No member of the team answers to ${names}.`,
  saidToLead: (member: string, text: string): string => `${member} wrote to the lead, and the team has none:\n${text}`,
};
