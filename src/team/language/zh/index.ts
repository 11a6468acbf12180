import type { Catalogue } from "../en.ts";
import { handOverWords, mailWords } from "./hand-over.ts";
import { landingWords } from "./landing.ts";
import { rosterWords, runWords } from "./members.ts";
import { planWords } from "./plans.ts";
import { scheduleWords } from "./schedule.ts";
import { stallWords, taskWords } from "./tasks.ts";
import { toolDescriptions } from "./tools.ts";
import { workflowWords } from "./workflows.ts";

/** Simplified Chinese. Names of tools, parameters and states stay as a model must type them. */
export const zh: Catalogue = {
  toolDescriptions,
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
