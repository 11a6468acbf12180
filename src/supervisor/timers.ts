import { endKilledWorkflows } from "../journal/killed-workflows.ts";
import { heldLocks } from "../journal/presence.ts";
import type { ProcessLock } from "../journal/store.ts";
import type { TeamJournal } from "../journal/team-journal.ts";
import { pause } from "../system/pause.ts";
import { messageOf } from "../team/refusal.ts";
import { SYSTEM } from "../team/roster/state.ts";
import type { Readings } from "../team/stalls/state.ts";
import { advance, isDue, saveReadings, tick, tickMs } from "../team/stalls/tick.ts";
import { timersOf } from "../team/stalls/timers.ts";

const TIMERS_LOCK = "clock";

/** Counts the `ms` that have passed, fires what is due, and says when to look again. */
async function step(
  team: TeamJournal,
  before: Readings | undefined,
  ms: number,
): Promise<{ readings: Readings; ms: number }> {
  await endKilledWorkflows(team);
  const held = await heldLocks(team);
  const { timers, saved, settings } = await team.peek(({ state }) => ({
    timers: timersOf(state, held),
    saved: state.stalls.readings,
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
export async function runTimers(team: TeamJournal, signal: AbortSignal): Promise<void> {
  let lock: ProcessLock | undefined;
  let readings: Readings | undefined;
  let lastError = "";
  let ms = await team.peek(({ state }) => tickMs(state.settings));
  while (await pause(ms, signal)) {
    try {
      if (lock?.lost?.aborted) [lock, readings] = [undefined, undefined];
      // A team that does not exist yet is not created just to time it.
      const exists = lock !== undefined || (await team.read(({ state }) => state.seq > 0));
      if (exists) lock ??= await team.store.tryLock(TIMERS_LOCK);
      if (lock) ({ readings, ms } = await step(team, readings, ms));
      else ms = await team.peek(({ state }) => tickMs(state.settings));
    } catch (error) {
      // A journal that is out of reach for a while must not end the nudges for good.
      if (!signal.aborted && messageOf(error) !== lastError) console.error(messageOf(error));
      lastError = messageOf(error);
    }
  }
  const counted = Object.entries(readings ?? {}).filter(([, reading]) => reading > 0);
  try {
    if (counted.length > 0) await team.write(SYSTEM, (draft) => saveReadings(draft, Object.fromEntries(counted)));
  } finally {
    await lock?.release();
  }
}
