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
  stalls: readonly (Stall & { readonly count: number })[];
  readings: Readings;
  rally?: PingPong;
  /** The last sign of work since `team.idle`, as a sequence number, or 0. */
  stirred: number;
  /** `team.completed` has fired, and no task has opened since. */
  completed: boolean;
}

export function initialStalls(): StallState {
  return { stalls: [], readings: {}, stirred: 0, completed: false };
}

const isSame = (a: Stall, b: Stall): boolean => a.kind === b.kind && a.task_id === b.task_id && a.member === b.member;

export function timesNoticed({ watch }: TeamState, wanted: Stall): number {
  return watch.stalls.find((each) => isSame(each, wanted))?.count ?? 0;
}

function pingPongAfter(before: PingPong | undefined, message: EventOf<"message.sent">): PingPong | undefined {
  const { actor: from, to: recipients, broadcast } = message;
  const [to] = recipients;
  if (broadcast) return before;
  if (!to || recipients.length > 1) return undefined;
  return { from, to, length: before?.from === to && before.to === from ? before.length + 1 : 1 };
}

function noteTaskMove(watch: StallState, event: TaskEvent): void {
  watch.stirred = event.seq;
  watch.rally = undefined;
  if (event.type === "task.created" || event.type === "task.reopened") watch.completed = false;
  if (watch.stalls.length > 0) watch.stalls = watch.stalls.filter(({ task_id }) => task_id !== event.task_id);
}

export function evolveStalls(state: TeamState, event: TeamEvent): void {
  const { watch } = state;
  switch (event.type) {
    case "message.sent":
      watch.stirred = event.seq;
      watch.rally = pingPongAfter(watch.rally, event);
      break;
    case "turn.started":
      watch.stirred = event.seq;
      break;
    case "stall.noticed": {
      const noticed = { kind: event.stall, task_id: event.stalled_task, member: event.member };
      const count = timesNoticed(state, noticed) + 1;
      watch.stalls = [...watch.stalls.filter((each) => !isSame(each, noticed)), { ...noticed, count }];
      break;
    }
    case "clock.paused":
      watch.readings = event.readings;
      break;
    case "team.idle":
      watch.stirred = 0;
      break;
    case "team.completed":
      watch.completed = true;
      break;
    // One reviewer's vote is no move on the part of the others.
    case "task.voted":
      break;
    default:
      if (isTaskEvent(event)) noteTaskMove(watch, event);
  }
}
