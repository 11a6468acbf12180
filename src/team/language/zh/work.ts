import type { workWords as enWork } from "../../landing/words.ts";
import type { workflowWords as enWorkflows } from "../../workflows/words.ts";

export const workWords: typeof enWork = {
  workConflicts: (task, files) =>
    `${task} 所依赖的成果已并入你的 worktree，但这些文件有冲突：${files}。请编辑它们，保留双方的意图并删除冲突标记，然后再做任务。`,
  workNotBrought: (task, commits, reason) =>
    `${task} 所依赖的成果未能并入你的 worktree。${reason} 然后运行：git merge ${commits}`,
  workUncommitted: (task, folder, files) =>
    `${task} 依赖在 ${folder} 中完成的工作。那里的这些文件尚未提交，所以你的 worktree 没有其中的修改：${files}。如有需要，请到那里阅读。`,
  workUnmerged: (task, authors) =>
    `${task} 依赖 ${authors} 的成果，但它还不在你的目录中。operator 可用 merge_work 将其并入；若你不是 operator，请找 lead。`,
  workDiff: (author, folder, diff) =>
    `${author} 在 ${folder} 中工作。待评审的修改：\n${diff || "无：没有文件被修改。"}`,
};

export const workflowWords: typeof enWorkflows = {
  workerBrief: "这项工作由脚本交给你，没有人能回答你的问题。你的最后一条消息就是结果。",
  nobodyToAsk: "没有人能批准这项操作。请换一种做法，或在回答中说明为什么需要它。",
  answerInJson: (schema) =>
    `你的最后一条消息由程序读取。请只输出一个符合以下 JSON Schema 的 JSON 值，不要有其他内容：\n${schema}`,
  answerAgain: (problem) => `该回答无法使用：${problem}\n不要重做工作，只需发送修正后的 JSON。`,
  conversationSoFar: (exchanges) => `以下是本次对话中此前的提示和你的回答（JSON）：\n${exchanges}\n接下来是新的提示。`,
};
