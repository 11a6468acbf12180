import type { Draft } from "../draft.ts";
import type { HeldLocks } from "../roster/presence.ts";
import type { Settings } from "../settings.ts";
import type { Readings } from "./state.ts";
import { type Timer, timersOf } from "./timers.ts";

/** Each tick probes every member for life, which is most of what an idle team costs. */
const LONGEST_TICK_S = 5;

/** Short enough for the team's timeouts, and for any briefer timer that has appeared. */
export function tickMs(settings: Settings, timers: readonly Timer[] = []): number {
  const { nudge_after_s, review_reminder_s, review_timeout_s, absence_timeout_s } = settings;
  const shortest = Math.min(nudge_after_s, review_reminder_s, review_timeout_s, absence_timeout_s);
  return 1_000 * Math.min(LONGEST_TICK_S, shortest / 2, ...timers.map(({ seconds }) => seconds));
}

/** Adds one tick to the timers that run. No date is ever compared, so only time that was watched counts. */
export function advance(readings: Readings, timers: readonly Timer[], ms: number): Readings {
  return Object.fromEntries(
    timers.map(({ key, isRunning }) => {
      const before = readings[key];
      return [key, before === undefined ? 0 : before + (isRunning ? ms : 0)];
    }),
  );
}

export function isDue({ key, seconds, isRunning }: Timer, readings: Readings): boolean {
  return isRunning && (readings[key] ?? 0) >= seconds * 1_000;
}

/** Fires the timers that are due. That changes a timer's key, so the same readings never fire it twice. */
export function tick(draft: Draft, held: HeldLocks, readings: Readings): void {
  for (const timer of timersOf(draft.state, held)) if (isDue(timer, readings)) timer.fire(draft);
}

/** Saves the readings for the next process. Otherwise a team of short-lived commands would never reach a timeout. */
export function saveReadings(draft: Draft, readings: Readings): void {
  draft.emit({ type: "clock.paused", readings });
}
