import type { EventOf, TeamEvent } from "../events.ts";
import type { TeamState } from "../state.ts";

export type Handover = Omit<EventOf<"work.committed">, "type" | "seq" | "time" | "actor">;

/** How tasks map onto commits. Git holds the work itself. */
export interface Work {
  /** Active tasks whose start has been seen to. */
  readonly started: readonly string[];
  /** The last handover of each active task by its present holder. */
  readonly handedIn: readonly Handover[];
  /** Each member's last handover that passed every gate. */
  readonly accepted: readonly Handover[];
}

export function initialWork(): Work {
  return { started: [], handedIn: [], accepted: [] };
}

function changesOf({ started, handedIn, accepted }: Work, event: TeamEvent): Partial<Work> | undefined {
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
      const done = event.type === "task.completed" && handedIn.find(({ task_id }) => task_id === event.task_id);
      return {
        started: started.filter((id) => id !== event.task_id),
        handedIn: handedIn.filter(({ task_id }) => task_id !== event.task_id),
        accepted: done ? [...accepted.filter(({ member }) => member !== done.member), done] : accepted,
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
