export const toolDescriptions = {
  list_members: "从这里开始：你的身份、成员名单、你的任务和下一步。",
  view_task: "查看任务。list（默认）：未完成的任务，或按 status 筛选。get：单个任务的全文。in_review：待你评审的任务。",
  create_task:
    "添加任务，要么全部成功，要么全部不加。depends_on 可引用本次调用中的任何 task_id。write_scopes：将要修改的文件或目录。",
  claim_task:
    "认领任务（不填 task_id 则取下一个就绪任务）。status=completed 完成你的任务：把别人需要知道的写进 note，设置 claim_next 可接着认领下一个。",
  update_task: "编辑、释放、重开、取消或删除任务。列表会整体替换旧值；单独传 [] 表示清空。",
  send_message:
    '给 Crewline 队友发消息。to：一个名字、用逗号分隔的多个名字，或 "*"。quiet：不唤醒对方。key：使重试不会重复发送。',
  wait_for_change: "阻塞到有你的消息或任务时返回。不要轮询。since：从该 message_id 起重新读取。",
  submit_plan: "提交任务计划。获批之前不要做任何修改。",
  verify_task: "为你评审的任务投票。decision：pass、fail，或 inspector 给出的 0 到 1 的分数。",
  workspace: "带版本的共享文件，用于不适合放进消息的长文本。expected_version：要读取或替换的版本（0 表示新建）。",
  read_inbox: "立即返回未读消息、待处理的请求和未完成的任务。",
  spawn_teammate:
    "启动一名队友。cli：claude、codex、gemini 或已配置的类型。它只知道 prompt 的内容，除非 context=fork（须与你使用同一 CLI）。它会自行认领就绪任务。",
  interrupt_member: "中止队友的当前回合及其命令，保留其任务和消息。message：让它改做什么。",
  shutdown_member: "关闭队友并释放其任务。force：不等它做完当前步骤。",
  set_member_model: "更改队友的模型或 effort，从其下一回合起生效。",
  merge_work: "把团队已合入的成果并入你的工作目录。name：只到该队友的成果为止，并包含它在任务之外的修改。",
  lead_team: "要做的不是本团队的工作时：离开本团队，去领导指定名字的团队。",
  approve: "答复计划或权限请求。asks：消息中权限请求的原文，会展示给用户。",
};
