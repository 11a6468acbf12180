export const workflowWords = {};
