import type { Board } from "../tasks/board.ts";
import { listOf } from "../text.ts";
import { estimateOf } from "./ranks.ts";

/** Below this, what a team gains in time is not worth what it costs in tokens and risk. */
const WORTHWHILE_SPEEDUP = 1.3;

export interface Forecast {
  /** The longest line of open tasks that must run one after another. */
  critical_path: string[];
  /** Its length, if every task has an estimate. */
  minutes?: number;
  /** With fewer, the work cannot fit in the time of the critical path. */
  useful_workers: number;
  /** Over one agent, with no time lost. */
  best_speedup: number;
}

export function forecast(board: Board): Forecast | undefined {
  const tasks = board.all();
  if (tasks.length < 2) return undefined;
  const { queue } = board;
  const first = tasks.reduce((a, b) => (queue.rankOf(b).path > queue.rankOf(a).path ? b : a));
  const critical_path: string[] = [];
  for (let task = board.get(first.id); task; task = board.get(queue.rankOf(task).next ?? "")) {
    critical_path.push(task.id);
  }
  const { path } = queue.rankOf(first);
  const best_speedup = Math.round((10 * tasks.reduce((sum, task) => sum + estimateOf(task), 0)) / path) / 10;
  return {
    critical_path,
    minutes: tasks.every(({ estimate }) => estimate) ? Math.ceil(path) : undefined,
    useful_workers: best_speedup < WORTHWHILE_SPEEDUP ? 1 : Math.ceil(best_speedup),
    best_speedup,
  };
}

export function forecastText({ critical_path, minutes, useful_workers, best_speedup }: Forecast): string {
  const path = `Critical path: ${listOf(critical_path, 8)}${minutes ? ` (${minutes} min)` : ""}.`;
  if (useful_workers === 1) return `${path} Little can run side by side, so one agent would do as well as a team.`;
  return `${path} ${useful_workers} workers could be at best ${best_speedup} times as fast as one agent.`;
}
