import { setTimeout as sleep } from "node:timers/promises";
import { Refusal } from "../../team/refusal.ts";
import { explain, isBusy } from "./errors.ts";

const PATIENCE_MS = 10_000;

/** Whether `action` ran. Being busy is ordinary, and recording a stack would cost more than the attempt itself. */
export function unlessBusy(action: () => void): boolean {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    action();
    return true;
  } catch (error) {
    if (isBusy(error)) return false;
    throw error;
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

/** A commit takes less than the shortest timer, so the first pauses block for a fraction of one. */
const BLINKS = 2;
const BLINK_MS = 0.1;
const neverSignalled = new Int32Array(new SharedArrayBuffer(4));
/** Past this, a writer asks more often than the others, so that none starves. */
const OVERDUE_MS = 50;

/**
 * Tries until `attempt` has an answer. SQLite's own busy handler blocks the event loop, and its growing pauses starve
 * the writer who has waited longest. In a crowd, longer pauses get more done: each wake-up costs about half a call.
 */
export async function whenFree<T>(path: string, attempt: () => T | undefined): Promise<T> {
  for (let start: number | undefined, tries = 0; ; tries++) {
    try {
      const answer = attempt();
      if (answer !== undefined) return answer;
    } catch (error) {
      if (!isBusy(error)) throw explain(error, path);
    }
    start ??= performance.now();
    const waited = performance.now() - start;
    if (waited > PATIENCE_MS) {
      const cause = `Another process has kept ${path} locked for ${PATIENCE_MS / 1000} s.`;
      throw new Refusal("JOURNAL_BUSY", cause, "Resume or end that process, then try again.");
    }
    if (tries < BLINKS) Atomics.wait(neverSignalled, 0, 0, BLINK_MS);
    else await sleep(waited > OVERDUE_MS ? 1 + Math.random() : 2 + Math.random() * 16);
  }
}

/** Runs a step that SQLite may refuse as busy for a moment, such as a read during recovery. */
export async function patiently<T>(path: string, step: () => T): Promise<T> {
  return (await whenFree(path, () => ({ result: step() }))).result;
}
