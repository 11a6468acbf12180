import type * as z from "zod";
import type { EventOf, TeamEvent } from "../events.ts";
import type { TeamState } from "../state.ts";
import { isTaskEvent, type TaskEvent } from "../tasks/task.ts";
import type { stall } from "./events.ts";

export interface Stall {
  readonly kind: z.output<typeof stall>;
  readonly task_id: string;
  readonly member: string;
}

/** Milliseconds by timer key. */
export type Readings = Readonly<Record<string, number>>;

/** Direct messages that went back and forth between two members, with no other between them and no task moving. */
export interface PingPong {
  readonly from: string;
  readonly to: string;
  readonly length: number;
}

export interface StallState {
  /** How often each stall was noticed since its task last moved. */
  noticed: readonly (Stall & { readonly count: number })[];
  readings: Readings;
  pingPong?: PingPong;
  /** The last sign of work since `team.idle`, as a sequence number, or 0. */
  lastActivity: number;
  /** `team.completed` has fired, and no task has opened since. */
  completed: boolean;
}

export function initialStalls(): StallState {
  return { noticed: [], readings: {}, lastActivity: 0, completed: false };
}

const isSame = (a: Stall, b: Stall): boolean => a.kind === b.kind && a.task_id === b.task_id && a.member === b.member;

export function timesNoticed({ stalls }: TeamState, wanted: Stall): number {
  return stalls.noticed.find((each) => isSame(each, wanted))?.count ?? 0;
}

function pingPongAfter(before: PingPong | undefined, message: EventOf<"message.sent">): PingPong | undefined {
  const { actor: from, to: recipients, broadcast } = message;
  const [to] = recipients;
  if (broadcast) return before;
  if (!to || recipients.length > 1) return undefined;
  return { from, to, length: before?.from === to && before.to === from ? before.length + 1 : 1 };
}

function noteTaskMove(stalls: StallState, event: TaskEvent): void {
  stalls.lastActivity = event.seq;
  stalls.pingPong = undefined;
  if (event.type === "task.created" || event.type === "task.reopened") stalls.completed = false;
  if (stalls.noticed.length > 0) stalls.noticed = stalls.noticed.filter(({ task_id }) => task_id !== event.task_id);
}

export function evolveStalls(state: TeamState, event: TeamEvent): void {
  const { stalls } = state;
  switch (event.type) {
    case "message.sent":
      stalls.lastActivity = event.seq;
      stalls.pingPong = pingPongAfter(stalls.pingPong, event);
      break;
    case "turn.started":
      stalls.lastActivity = event.seq;
      break;
    case "stall.noticed": {
      const stall = { kind: event.stall, task_id: event.stalled_task, member: event.member };
      const count = timesNoticed(state, stall) + 1;
      stalls.noticed = [...stalls.noticed.filter((each) => !isSame(each, stall)), { ...stall, count }];
      break;
    }
    case "clock.paused":
      stalls.readings = event.readings;
      break;
    case "team.idle":
      stalls.lastActivity = 0;
      break;
    case "team.completed":
      stalls.completed = true;
      break;
    // One reviewer's vote is no move on the part of the others.
    case "task.voted":
      break;
    default:
      if (isTaskEvent(event)) noteTaskMove(stalls, event);
  }
}
