import { setTimeout as sleep } from "node:timers/promises";

/** Resolves to true after `ms`, or to false if `signal` fires first. With `ref: false` it keeps no process alive. */
export function pause(ms: number, signal: AbortSignal, { ref = true } = {}): Promise<boolean> {
  return sleep(ms, true, { signal, ref }).catch(() => false);
}
