import type { Draft } from "./draft.ts";
import { settleLanding } from "./landing/rules.ts";
import { settleRuns } from "./runs/settle.ts";
import { forwardToPerson } from "./schedule/news.ts";
import { settleSchedule } from "./schedule/settle.ts";
import { settleStalls } from "./stalls/settle.ts";
import { withdrawStalePlans } from "./tasks/plans.ts";
import { settleOrphanedReviews } from "./tasks/reviews.ts";

/** Consequences that follow from the state, whichever command led to it. They share that command's transaction. */
export function settle(draft: Draft): void {
  if (draft.events.length === 0) return;
  withdrawStalePlans(draft);
  settleOrphanedReviews(draft);
  settleSchedule(draft);
  settleLanding(draft);
  settleRuns(draft);
  settleStalls(draft);
  forwardToPerson(draft);
}
