import { setTimeout as sleep } from "node:timers/promises";
import type { Hold } from "../journal/store.ts";
import type { Team } from "../journal/team.ts";
import { messageOf } from "../team/refusal.ts";
import type { Held } from "../team/roster/presence.ts";
import { SYSTEM } from "../team/roster/state.ts";
import { watchedHolds } from "../team/watch/idleness.ts";
import type { Readings } from "../team/watch/state.ts";
import { advance, isDue, pauseClock, tick, tickMs } from "../team/watch/tick.ts";
import { timersOf } from "../team/watch/timers.ts";

const CLOCK_HOLD = "clock";

export async function whoIsThere(team: Team): Promise<Held> {
  return team.store.held(await team.read(({ state }) => watchedHolds(state)));
}

/** Resolves to false if `signal` fires first. */
function pause(ms: number, signal: AbortSignal): Promise<boolean> {
  return sleep(ms, true, { signal }).catch(() => false);
}

/** Counts the `ms` that have passed, rings what is due, and says when to look again. */
async function step(team: Team, before: Readings | undefined, ms: number): Promise<{ readings: Readings; ms: number }> {
  const held = await whoIsThere(team);
  const { timers, saved, settings } = await team.peek(({ state }) => ({
    timers: timersOf(state, held),
    saved: state.watch.readings,
    settings: state.settings,
  }));
  const readings = advance(before ?? saved, timers, ms);
  if (timers.some((timer) => isDue(timer, readings))) await team.write(SYSTEM, (draft) => tick(draft, held, readings));
  return { readings, ms: tickMs(settings, timers) };
}

/**
 * Runs the team's timers until `signal` fires. Any number of processes may call this: one counts, and another takes
 * over when it leaves. Time is counted in ticks, so a suspended machine or a date that jumps adds none.
 */
export async function keepTime(team: Team, signal: AbortSignal): Promise<void> {
  let clock: Hold | undefined;
  let readings: Readings | undefined;
  let complaint = "";
  let ms = await team.peek(({ state }) => tickMs(state.settings));
  while (await pause(ms, signal)) {
    try {
      if (clock?.lost?.aborted) [clock, readings] = [undefined, undefined];
      // A team that does not exist yet is not created just to time it.
      const exists = clock !== undefined || (await team.read(({ state }) => state.seq > 0));
      if (exists) clock ??= await team.store.hold(CLOCK_HOLD);
      if (clock) ({ readings, ms } = await step(team, readings, ms));
      else ms = await team.peek(({ state }) => tickMs(state.settings));
    } catch (error) {
      // A journal that is out of reach for a while must not end the nudges for good.
      if (!signal.aborted && messageOf(error) !== complaint) console.error(messageOf(error));
      complaint = messageOf(error);
    }
  }
  const counted = Object.entries(readings ?? {}).filter(([, reading]) => reading > 0);
  try {
    if (counted.length > 0) await team.write(SYSTEM, (draft) => pauseClock(draft, Object.fromEntries(counted)));
  } finally {
    await clock?.release();
  }
}
