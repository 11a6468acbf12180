import type { Draft } from "./draft.ts";
import { settleRuns } from "./runs/settle.ts";
import { briefNewcomers } from "./schedule/reviewers.ts";
import { settleStalls } from "./stalls/settle.ts";
import { withdrawStalePlans } from "./tasks/plans.ts";
import { settleOrphanedReviews } from "./tasks/reviews.ts";
import { dispatch } from "./tasks/start.ts";

/** Consequences that follow from the state, whichever command led to it. They share that command's transaction. */
export function settle(draft: Draft): void {
  if (draft.events.length === 0) return;
  withdrawStalePlans(draft);
  settleOrphanedReviews(draft);
  briefNewcomers(draft);
  dispatch(draft);
  settleRuns(draft);
  settleStalls(draft);
}
