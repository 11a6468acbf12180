import type { EventOf, TeamEvent } from "../events.ts";
import type { TeamState } from "../state.ts";

export type Handover = Omit<EventOf<"work.committed">, "type" | "seq" | "time" | "actor">;

/** It is still on its author's branch. `after` is the last of that author's commits to be accepted before it. */
export type Unpassed = Handover & { after?: string };

/** How tasks map onto commits. Git holds the work itself. */
export interface Work {
  /** Active tasks whose start has been seen to. */
  readonly started: readonly string[];
  /** The last handover of each active task by its present holder. */
  readonly handedIn: readonly Handover[];
  /** Each member's last handover that passed every gate. */
  readonly accepted: readonly Handover[];
  /** Handovers that left their review without passing, and that no later review of that member's work has covered. */
  readonly unpassed: readonly Unpassed[];
}

export function initialWork(): Work {
  return { started: [], handedIn: [], accepted: [], unpassed: [] };
}

/** What becomes of a handover when its task ends or changes hands. */
function fateOf({ accepted, unpassed }: Work, handover: Handover, { type, actor }: TeamEvent): Partial<Work> {
  const isOthers = ({ member }: Handover): boolean => member !== handover.member;
  if (type !== "task.completed") {
    const after = accepted.find(({ member }) => member === handover.member)?.commit;
    return { unpassed: [...unpassed, { ...handover, after }] };
  }
  // A reviewer sees all that is on the branch and has not been accepted.
  const wasReviewed = actor !== handover.member;
  return {
    accepted: [...accepted.filter(isOthers), handover],
    unpassed: wasReviewed ? unpassed.filter(isOthers) : unpassed,
  };
}

function changesOf(work: Work, event: TeamEvent): Partial<Work> | undefined {
  const { started, handedIn } = work;
  switch (event.type) {
    case "work.started":
      return { started: [...started, event.task_id] };
    case "work.committed": {
      const { task_id, member, branch, base, commit } = event;
      const others = handedIn.filter((each) => each.task_id !== task_id);
      return { handedIn: [...others, { task_id, member, branch, base, commit }] };
    }
    case "task.assigned":
    case "task.released":
    case "task.cancelled":
    case "task.deleted":
    case "task.completed": {
      const handover = handedIn.find(({ task_id }) => task_id === event.task_id);
      return {
        started: started.filter((id) => id !== event.task_id),
        handedIn: handedIn.filter(({ task_id }) => task_id !== event.task_id),
        ...(handover && fateOf(work, handover, event)),
      };
    }
    default:
      return undefined;
  }
}

export function evolveWork(state: TeamState, event: TeamEvent): void {
  const changes = changesOf(state.work, event);
  if (changes) state.work = { ...state.work, ...changes };
}
