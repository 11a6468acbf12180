import type { planWords as enPlans } from "../../tasks/plan-words.ts";

export const planWords: typeof enPlans = {
  planParts: {
    text: "",
    acceptance: "验收标准：\n",
    design: "设计：\n",
    steps: "步骤：\n",
    notes: "备注：\n",
    section: "所属部分：\n",
  },
  fromPlan: (file) => `这是 ${file} 中计划的一项任务。只做这项任务，不要修改该文件。`,
  planIsLonger: "（其余内容见计划。）",
  testsAhead: "每项任务完成后检查都必须通过。先于实现写出的测试请标记为跳过，写出实现时再启用它。",
};
