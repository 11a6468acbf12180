import type { workflowWords as enWorkflows } from "../../workflows/words.ts";

export const workflowWords: typeof enWorkflows = {
  workerBrief: "这项工作由脚本交给你，没有人能回答你的问题。你的最后一条消息就是结果。",
  nobodyToAsk: "没有人能批准这项操作。请换一种做法，或在回答中说明为什么需要它。",
  answerInJson: (schema) =>
    `你的最后一条消息由程序读取。请只输出一个符合以下 JSON Schema 的 JSON 值，不要有其他内容：\n${schema}`,
  answerAgain: (problem) => `该回答无法使用：${problem}\n不要重做工作，只需发送修正后的 JSON。`,
  conversationSoFar: (exchanges) => `以下是本次对话中此前的提示和你的回答（JSON）：\n${exchanges}\n接下来是新的提示。`,
};
