import { landingQueue } from "../landing/lookup.ts";
import type { TeamState } from "../state.ts";
import { listOf, unique } from "../text.ts";
import { count } from "./figures.ts";

/** The tasks whose changes are on their way to the person's branch. */
export interface Delivery {
  /** In the landing queue, first in line first. */
  landing: string[];
  /** On the team branch and not merged, oldest first. */
  undelivered: string[];
  /** The person's branch that those are for. Empty if there are none. */
  into: string;
}

export function deliveryOf(state: TeamState): Delivery {
  const branches = state.landing.branches.filter(({ undelivered }) => undelivered.length > 0);
  return {
    landing: landingQueue(state).map(({ task_id }) => task_id),
    undelivered: unique(branches.flatMap(({ undelivered }) => undelivered.map(({ task_id }) => task_id))),
    into: listOf(unique(branches.map(({ base_branch }) => base_branch))),
  };
}

export function undeliveredText({ undelivered: { length }, into }: Delivery): string {
  return `${count(length, "landed task")} ${length === 1 ? "is" : "are"} not merged into ${into}`;
}
