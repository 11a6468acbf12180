import { BRIEF_NOTE, type scheduleWords as en } from "../../schedule/words.ts";
import { lines, named } from "../../tasks/words.ts";
import { excerpt } from "../../text.ts";

export const scheduleWords: typeof en = {
  completedInBrief: (task) => `${task.assignee} 完成了 ${named(task)}。${excerpt(task.note, BRIEF_NOTE)}`,
  buildsOn: (task, notes) => `${task} 的前置任务：\n${notes}`,
  editsClash: (other, files) =>
    `${other.assignee} 正在为 ${named(other)} 修改与你相同的行，文件：${files}。请尽量缩小那里的改动并继续：` +
    "后完成的一方解决冲突。除非你们的目标相互矛盾，否则不要发消息。",
  clashLanded: (landed, files, commit) =>
    lines(
      `${named(landed)} 已落地，它修改了与你相同的行，文件：${files}。它的 note：${excerpt(landed.note, 400)}`,
      `用 git show ${commit} 查看该改动。不要自行合并：完成任务时会并入它，并标出冲突。`,
    ),
  readyToMerge: "成果已落地到团队分支。调用 merge_work（不带 name）即可并入你的工作目录。",
  landsMeanwhile: "它会自行落地，你的 worktree 里可能暂时没有它。请继续：",
  endYourTurn: "请结束回合：有你的事情时会唤醒你。",
  workerFailed: (cli, error) => `${cli} worker 未能启动：${error} 在新增任务或修改设置之前，不再启动这一种类。`,
  reviewersMissing: (names) => `团队中没有与 ${names} 对应的成员。`,
  saidToLead: (member, text) => `${member} 写给 lead，但团队没有 lead：\n${text}`,
};
