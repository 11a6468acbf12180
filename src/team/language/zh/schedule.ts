import { BRIEF_NOTE, type scheduleWords as en } from "../../schedule/words.ts";
import { named } from "../../tasks/words.ts";
import { excerpt } from "../../text.ts";

export const scheduleWords: typeof en = {
  completedInBrief: (task) => `${task.assignee} 完成了 ${named(task)}。${excerpt(task.note, BRIEF_NOTE)}`,
  buildsOn: (task, notes) => `${task} 的前置任务：\n${notes}`,
  workerFailed: (cli, error) => `${cli} worker 未能启动：${error} 在新增任务或修改设置之前，不再启动这一种类。`,
  reviewersMissing: (names) => `团队中没有与 ${names} 对应的成员。`,
  saidToLead: (member, text) => `${member} 写给 lead，但团队没有 lead：\n${text}`,
};
