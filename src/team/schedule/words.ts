export const scheduleWords = {
  workerFailed: (cli: string, error: string): string =>
    `A ${cli} worker did not start: ${error} No more of that kind are launched until a task is added or settings change.`,
  reviewersMissing: (names: string): string => `No member of the team answers to ${names}.`,
  saidToLead: (member: string, text: string): string => `${member} wrote to the lead, and the team has none:\n${text}`,
};
