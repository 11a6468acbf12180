import type { Draft } from "../draft.ts";
import { dispatch } from "../tasks/start.ts";
import { offerWork } from "./offers.ts";
import { briefNewcomers, staffReviews } from "./reviewers.ts";
import { dropFailedWorkers, employWorkers } from "./workers.ts";

const MAY_FREE_WORK = /^(task|run|team|limit|workers|stall|member|edits)\.|^turn\.ended$/;

/** Gets each ready task to someone: its assignee, an idle teammate, a free worker or a new one, in that order. */
export function settleSchedule(draft: Draft): void {
  if (!draft.events.some(({ type }) => MAY_FREE_WORK.test(type))) return;
  const { schedule } = draft.state;
  const hasWorkers = schedule.launches.length + schedule.workers.length > 0;
  if (hasWorkers) dropFailedWorkers(draft);
  briefNewcomers(draft);
  staffReviews(draft);
  dispatch(draft);
  const spokenFor = offerWork(draft);
  if (hasWorkers) employWorkers(draft, ({ id }) => !spokenFor.has(id));
}
