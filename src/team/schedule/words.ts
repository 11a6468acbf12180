import type { Task } from "../tasks/task.ts";
import { named } from "../tasks/words.ts";
import { excerpt } from "../text.ts";

/** The length of a note in the lead's digest. */
export const BRIEF_NOTE = 160;

export const scheduleWords = {
  completedInBrief: (task: Task): string =>
    `${task.assignee} completed ${named(task)}. ${excerpt(task.note, BRIEF_NOTE)}`.trim(),
  buildsOn: (task: string, notes: string): string => `${task} builds on:\n${notes}`,
  workerFailed: (cli: string, error: string): string =>
    `A ${cli} worker did not start: ${error} No more of that kind are launched until a task is added or settings change.`,
  reviewersMissing: (names: string): string => `No member of the team answers to ${names}.`,
  saidToLead: (member: string, text: string): string => `${member} wrote to the lead, and the team has none:\n${text}`,
};
