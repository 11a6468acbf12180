export const workflowWords = {
  workerBrief: "A script gave you this job, and nobody can answer questions. Your final message is its result.",
  nobodyToAsk: "Nobody is there to allow that. Do without it, or say in your answer why you need it.",
  answerInJson: (schema: string): string =>
    `A program reads your final message. Make it one JSON value that fits this JSON Schema, and nothing else:\n${schema}`,
  answerAgain: (problem: string): string =>
    `That answer could not be used: ${problem}\nDo not repeat the work. Send the corrected JSON alone.`,
  conversationSoFar: (exchanges: string): string =>
    `These are your earlier prompts in this conversation and your answers, as JSON:\n${exchanges}\nThe next prompt follows.`,
};
