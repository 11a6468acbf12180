import { landingWords } from "../landing/words.ts";
import { mailWords } from "../mail/words.ts";
import { rosterWords } from "../roster/words.ts";
import { handOverWords } from "../runs/hand-over-words.ts";
import { runWords } from "../runs/words.ts";
import { scheduleWords } from "../schedule/words.ts";
import { stallWords } from "../stalls/words.ts";
import { planWords } from "../tasks/plan-words.ts";
import { taskWords } from "../tasks/words.ts";
import { workflowWords } from "../workflows/words.ts";

/** Every brief, notice and instruction that a model reads. Another language has the same type. */
export const en = {
  /** By tool name. The English ones stand in the tools' definitions. */
  toolDescriptions: {} as Readonly<Record<string, string>>,
  ...rosterWords,
  ...taskWords,
  ...planWords,
  ...mailWords,
  ...runWords,
  ...handOverWords,
  ...scheduleWords,
  ...stallWords,
  ...landingWords,
  ...workflowWords,
};

export type Catalogue = typeof en;
