import { rosterWords } from "../roster/words.ts";
import { runWords } from "../runs/words.ts";
import { taskWords } from "../tasks/words.ts";
import { watchWords } from "../watch/words.ts";
import { workWords } from "../work/words.ts";
import { workflowWords } from "../workflows/words.ts";

/** Every brief, notice and instruction that a model reads. Another language has the same type. */
export const en = {
  ...rosterWords,
  ...taskWords,
  ...runWords,
  ...watchWords,
  ...workWords,
  ...workflowWords,
};
