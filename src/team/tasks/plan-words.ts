/** For tasks that come from a plan in another tool's format. */
export const planWords = {
  planParts: {
    text: "",
    acceptance: "Acceptance criteria:\n",
    design: "Design:\n",
    steps: "Steps:\n",
    notes: "Notes:\n",
    section: "Part of:\n",
  },
  fromPlan: (file: string) =>
    `This is one task of the plan in ${file}. Do only this task, and leave that file as it is.`,
  planIsLonger: "(The plan has the rest.)",
  testsAhead:
    "Every task must leave the check passing. Mark a test that is ahead of its code as skipped, and switch such a test on with its code.",
};

export type PlanPart = keyof typeof planWords.planParts;
