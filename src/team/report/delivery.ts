import { landingQueue, tipOf, undeliveredBranches } from "../landing/lookup.ts";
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
  /** The remote branch that has all of them, if `crewline pr` has pushed them. */
  pushed?: string;
}

export function deliveryOf(state: TeamState): Delivery {
  const branches = undeliveredBranches(state);
  const pushes = branches.flatMap((branch) => (branch.pushed?.tip === tipOf(branch) ? branch.pushed : []));
  const isPushed = pushes.length > 0 && pushes.length === branches.length;
  return {
    landing: landingQueue(state).map(({ task_id }) => task_id),
    undelivered: unique(branches.flatMap(({ undelivered }) => undelivered.map(({ task_id }) => task_id))),
    into: listOf(unique(branches.map(({ base_branch }) => base_branch))),
    pushed: isPushed ? listOf(pushes.map(({ remote, branch }) => `${remote}/${branch}`)) : undefined,
  };
}

export function undeliveredText({ undelivered: { length }, into, pushed }: Delivery): string {
  const where = pushed ? `pushed to ${pushed}, and ` : "";
  return `${count(length, "landed task")} ${length === 1 ? "is" : "are"} ${where}not merged into ${into}`;
}
