import type { mailWords as enMail } from "../../mail/words.ts";
import { type handOverWords as enHandOver, sections } from "../../runs/hand-over-words.ts";
import type { Renewal } from "../../runs/state.ts";
import type { Task } from "../../tasks/task.ts";

const WHY: Record<Renewal, string> = {
  limit: "此前由另一个 CLI 做这项工作，它已达到用量上限。",
  login: "此前由另一个 CLI 做这项工作，它的登录已失效。",
  context: "你之前的对话已用尽上下文。",
  lost: "你之前的对话无法恢复。",
  moved: "项目已被移动或复制。不要再使用指向旧目录的路径。",
  respawned: "之前与你同名的队友运行失败，它的任务由你接手。",
};

const taskText = ({ id, status, title, content, write_scopes, plan, feedback }: Task): string =>
  sections(
    `你持有 ${id}（${status}），无需再次认领：${title}`,
    content,
    write_scopes.length > 0 && `写入范围：${write_scopes.join("、")}`,
    plan && `计划：${plan}`,
    feedback && `反馈：${feedback}`,
  );

export const handOverWords: typeof enHandOver = {
  handOver: (reason, { folder, tasks, steps, edits }, hasMail) =>
    sections(
      `${WHY[reason]}请在 ${folder} 中接着做，不要从头开始。`,
      ...tasks.map(taskText),
      steps.length > 0 && `最近的步骤（从早到晚）：\n${steps.join("\n")}`,
      edits && `目录中已有的修改：\n${edits}`,
      hasMail && "接下来是已读过的最初和最近的消息，供你了解背景。新消息在它们之后。",
    ),
  takenOver: (task, from, steps, edits) =>
    sections(
      `${from} 在你之前做过 ${task}。请接着做，不要从头开始。`,
      steps.length > 0 && `它最近的步骤（从早到晚）：\n${steps.join("\n")}`,
      edits && `你的目录中已有的修改：\n${edits}`,
    ),
  usageLimit: (cli, until, hasFallback) =>
    `${cli} 已达到用量上限，${until} 重置。${hasFallback ? "它的工作将由另一个 CLI 继续。" : "届时它的队友会自行继续，在此之前不会。"}`,
  handedOver: (member, from, to) => `${member} 现在改用 ${to}，不再用 ${from}。它保留任务和已做的修改。`,
  contextRenewed: (member) => `${member} 的上下文已满。它会带着交接说明在新对话中继续。`,
  fallbackFailed: (member, cli, error) => `${member} 无法改用 ${cli} 继续：${error}`,
  personLeft: "用户已离开本对话。请结合他们所说的，继续你的任务。",
  conversationLost: (member) => `${member} 的对话无法恢复。它会带着交接说明在新对话中继续。`,
  folderIsTheOriginals: (folder) => `本团队是副本，原团队的队友可能仍在 ${folder} 中工作。`,
  mailSkipped: (member, id) => `之前的 ${member} 有未读消息，直到 ${id}。新的队友不会看到它们：仍然有效的请重新发送。`,
};

export const mailWords: typeof enMail = {
  noticesFolded: (from, until, kinds) =>
    [`以下是 ${from} 至 ${until} 的通知，现在都无需你处理。详情可用 view_task 查看。`, ...kinds].join("\n"),
};
