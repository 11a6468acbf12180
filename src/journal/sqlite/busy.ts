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

/**
 * Tries until `attempt` has an answer. SQLite's own busy handler blocks the event loop, and its growing pauses
 * starve the writer who has waited longest. Short random pauses give everyone the same chance.
 */
export async function whenFree<T>(
  path: string,
  attempt: () => T | undefined,
  meanwhile?: () => Promise<void>,
): Promise<T> {
  for (let start: number | undefined; ; ) {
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
    await sleep(1 + Math.random() * 2);
    await meanwhile?.();
  }
}

/** Runs a step that SQLite may refuse as busy for a moment, such as a read during recovery. */
export async function patiently<T>(path: string, step: () => T): Promise<T> {
  return (await whenFree(path, () => ({ result: step() }))).result;
}
