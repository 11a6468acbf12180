import type { Warning } from "../../stalls/detector.ts";
import type { stallWords as enWatch } from "../../stalls/words.ts";
import { PASS_MARK, type Reviewer, silentReviewers, type Task } from "../../tasks/task.ts";
import { type taskWords as enTasks, lines, named } from "../../tasks/words.ts";
import { excerpt } from "../../text.ts";

const REVIEW_BRIEFS: Record<Reviewer["role"], string> = {
  verifier: "检查它是否满足任务要求，然后调用 verify_task，给出 pass 或 fail 及理由。",
  challenger: "找出一两个严重的盲点，然后调用 verify_task，给出 pass 或 fail 及理由。",
  inspector:
    "按正确性 0.3、完整性 0.2、一致性 0.2、清晰度 0.1、安全性 0.1、性能 0.1 加权，" +
    `然后调用 verify_task，给出 0 到 1 的分数及理由。平均分达到 ${PASS_MARK / 100} 即通过。`,
};

export const taskWords: typeof enTasks = {
  taskAssigned: (task) => `${named(task)} 已指派给你且已就绪。用 claim_task 认领。`,
  taskReserved: (task) => `${named(task)} 已为你预留。就绪时会通知你。`,
  taskStarted: (task, inputsFollow = false) =>
    lines(
      `${named(task)} 现在由你负责，无需认领。`,
      task.content,
      task.feedback && `此前一次尝试得到的反馈：${task.feedback}`,
      task.write_scopes.length > 0 ? `写入范围：${task.write_scopes.join(", ")}` : "",
      task.depends_on.length > 0 && !inputsFollow ? "用 view_task(action=get) 查看前置任务的 note。" : "",
      task.status === "planning"
        ? "用 submit_plan 提交的计划获批之前，不要做任何修改。"
        : "完成后调用 claim_task(status=completed) 并附上 note。",
    ),
  taskUpdated: (task, by) => `${by} 修改了你的任务 ${named(task)}。请重新阅读。`,
  taskRevoked: (task, by) => `${by} 收回了你的任务 ${named(task)}。请停止这项工作。`,
  taskCancelled: (task, by) => `${by} 取消了 ${named(task)}。这项工作到此为止。`,
  taskCompleted: (task, open) =>
    lines(
      `${task.assignee} 完成了 ${named(task)}。${open === 0 ? "所有任务均已结束。" : `还有 ${open} 个未完成。`}`,
      excerpt(task.note, 400),
    ),
  planSubmitted: (task, request) =>
    lines(`${task.assignee} 为 ${named(task)} 提交了计划。请用 approve(request_id=${request}) 答复。`, task.plan),
  planApproved: (task) => lines(`你为 ${named(task)} 提交的计划已获批，可以开始了。`, task.feedback),
  planRejected: (task) => lines(`你为 ${named(task)} 提交的计划被驳回。请用 submit_plan 提交新计划。`, task.feedback),
  reviewRequested: (task, role) =>
    lines(
      `请评审 ${task.assignee} 的 ${named(task)}（第 ${task.review_round} 轮）。用 view_task(action=get) 查看成果。`,
      REVIEW_BRIEFS[role],
      task.note && `作者的说明：${task.note}`,
    ),
  reviewCalledOff: (task) => `${named(task)} 不再需要你评审。`,
  reviewPassed: (task) => `${named(task)} 已通过评审，${task.status === "landing" ? "等待合入" : "任务完成"}。`,
  noReasonGiven: "未说明原因。请询问需要修改什么。",
  reviewFailed: (task) => lines(`${named(task)} 未通过评审。请解决以下问题后再次完成它：`, task.feedback),
  reviewSummaryWanted: (task, objections) =>
    lines(`${named(task)} 的最后一轮评审也未通过。请向 lead 简要说明现状。`, objections),
  reviewEscalated: (task, reason) =>
    lines(`${named(task)} 的评审陷入停滞。请用 verify_task 裁定：pass 即完成，fail 即退回。`, reason),
  roundsUsedUp: (task, objections) => lines(`它未通过第 ${task.review_round} 轮评审。`, objections),
  reviewersLeft: (names) => `这些评审人已离开：${names}。`,
};

const NEXT_MOVES: Partial<Record<Task["status"], string>> = {
  pending: "请用 claim_task 认领",
  planning: "请用 submit_plan 提交计划",
  in_progress: "请继续，或用 claim_task(status=completed) 完成它",
};

const SYMPTOMS: Record<Warning["kind"], (count: number) => string> = {
  "repeated-calls": (count) => `重复了 ${count} 次相同的调用，结果也相同`,
  "tool-errors": (count) => `在短时间内有 ${count} 次工具调用失败`,
  "model-errors": (count) => `在短时间内有 ${count} 个回合失败`,
  "ping-pong": (count) => `连续往来了 ${count} 条消息，而任务毫无进展`,
};

export const stallWords: typeof enWatch = {
  claimStale: (task) => `${named(task)} 仍在等你处理。${NEXT_MOVES[task.status]}。若做不了，请释放它并说明原因。`,
  workUnclaimed: (task) => `有队友空闲，却没有人认领 ${named(task)}。请用 update_task 指派、自己完成，或取消它。`,
  nudgesIgnored: (member, task, nudges) =>
    `${named(task)} 毫无进展，已提醒 ${member} ${nudges} 次。请询问原因，或改派给别人。`,
  voteMissing: (task) => `${named(task)} 的评审在等你投票。请调用 verify_task。`,
  reviewTimedOut(task) {
    const voted = task.votes.map(({ reviewer, decision }) => `${reviewer}（${decision}）`);
    const silent = silentReviewers(task).map(({ name }) => name);
    return `已投票：${voted.join("、") || "无"}。未投票：${silent.join("、")}。`;
  },
  holderGone: (member, task) =>
    `${member} 已断开连接，但仍持有 ${named(task)}。可以等它回来，或用 update_task 释放该任务。`,
  loopReport: (members, { kind, count }) =>
    `${members.join(" 和 ")} ${SYMPTOMS[kind](count)}。没有中止任何操作；若确是死循环，请介入。`,
  loopCorrection: ({ kind, count }) => `你${SYMPTOMS[kind](count)}。请停下来换一种做法，或汇报遇到的阻碍。`,
};
