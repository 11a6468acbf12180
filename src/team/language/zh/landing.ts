import type { landingWords as en } from "../../landing/words.ts";
import { lines, named } from "../../tasks/words.ts";

export const landingWords: typeof en = {
  worktreeBrief: ({ base, port }) =>
    lines(
      `你在自己的 git worktree 中工作。每个任务都从分支 ${base} 加上团队已完成的工作开始。`,
      "完成任务时，你的全部修改会成为一个提交，所以无需自己提交。提交信息是任务标题和你的 note；若给出 `message` 则以它为准。",
      "不要切换分支、合并或使用 git stash：所有 worktree 共用一个 stash，沙箱也会拒绝它。",
      `端口 ${port} 到 ${port + 9} 归你使用，起始值在 $CREWLINE_PORT 中。`,
      "如果你的命令在沙箱中运行，服务器只能在启动它的那条命令内访问。要让用户或之后的命令也能访问，请在沙箱之外启动它（需要审批）。" +
        "之后在沙箱之外运行 `curl -s localhost:端口/路径` 无需审批。",
    ),
  checkBrief: (command) => `只有这项检查通过，任务才算完成：${command}`,

  filesRewritten: (files) => `Crewline 修改了你的 worktree 中的这些文件，请重新阅读：${files}。`,
  workRestored: (task, author) => `你的 worktree 中有 ${author} 在 ${task} 上未完成的工作。`,
  workSetAside: (task, commit) => `你为 ${task} 所做但未合入的修改已移出 worktree，并保存为 ${commit}。`,
  markedConflicts: (files) => `这些文件中标出了冲突：${files}。请编辑它们，保留双方的意图并删除冲突标记。`,
  unmarkedConflicts: (files, own) =>
    `这些文件有冲突但没有标记（二进制、被移动或被一方删除）：${files}。你的版本见 git show ${own}:PATH。` +
    "请把每个文件改成应有的样子，并在完成任务时用 `paths` 列出。",
  changesMet: (changes, diff) => lines("它遇到了：", changes, diff),
  claimToStart: (task) => `修改任何文件之前，先调用 claim_task(task_id=${task})：它会为该任务准备好你的 worktree。`,
  worktreeNotReady: (reason) => `你的 worktree 未能准备好。${reason}`,

  conflictsWithLanded: (files) => `它与先合入的工作在这些文件中冲突：${files}。`,
  failsBesideLanded: (failure) => `在先合入的工作之上，检查未通过（${failure}）。`,
  tipFailsToo: "没有你的修改时检查也不通过。如果这不该由你修复，请告诉 lead 并结束本轮。",
  notLanded: (task) => lines(`${named(task)} 未能合入。请修复以下问题，然后再次完成它：`, task.feedback),
  tipFailsNotice: (output) =>
    lines(
      "团队分支本身就无法通过检查，所以只有修复它的修改才能合入。用户可以放行一个修改：crewline task complete ID --no-check",
      output,
    ),
  checkFlaky: (task) => `检查在 ${task} 上先失败，随后在相同的文件上通过。它不稳定。`,

  sharedWorkUncommitted: (folder, files) =>
    `在 ${folder} 中完成的工作只有提交后才会进入 worktree。那里的这些文件尚未提交：${files}。`,
  landedWorkUnmerged: (task, prerequisites) =>
    `${task} 依赖 ${prerequisites}，它已合入团队分支，但还不在你的目录中。operator 可用 merge_work 将其并入；若你不是 operator，请找 lead。`,
  savedWorkExists: (task, base, commit) => `${task} 有此前的工作，但不在你的目录中：git diff ${base} ${commit}`,

  stillLanding: "它正在等待合入。请结束回合：若被退回，你会收到通知。",
  cameBack: (task) => `${task} 未能合入，已退回给你。原因见通知。`,

  changeToReview: (commit, diff) => `待评审的修改 ${commit}：\n${diff || "无：没有文件被修改。"}`,
  resolutionToReview: (commit, diff) => `它已通过评审，但未能合入。修改现在是 ${commit}，不同之处只有：\n${diff}`,
  changePassedCheck: "它已通过团队的检查。",
  changeSkippedCheck: "用户允许它跳过团队的检查。",
  changeInsists: (paths) => `Crewline 对这些路径提出过疑问，作者坚持保留：${paths}。`,
  reviewCopy: (folder) => `你有一份可以运行和写入的副本：${folder}`,

  reconcileTitle: (branch) => `协调团队的工作与 ${branch}`,
  reconcileContent: (branch, problem) =>
    lines(
      `已合入的工作无法并入 ${branch}。${problem}`,
      "此任务需要 worktree，开始时其中包含双方的内容。请让它们协同工作，然后完成任务。",
    ),
  carryOverTitle: (task) => `合入 ${task} 的工作`,
  carryOverContent: (task, problem) =>
    lines(
      `${task} 是在单独的分支上完成的，无法放到团队分支上。${problem}`,
      "此任务需要 worktree，开始时其中包含那份工作。请修正它，然后完成任务。",
    ),
  mayHoldRejectedWork: "它的提交中可能还有被否决的工作：请将其去掉。",
  revertTitle: (title) => `Revert "${title}"`,
  revertContent: (task) => `撤销 ${task} 所做的修改。`,
};
