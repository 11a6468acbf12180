import { setTimeout as sleep } from "node:timers/promises";
import { Refusal } from "../../team/refusal.ts";
import { explain, isBusy } from "./errors.ts";

const TIMEOUT_MS = 10_000;
/** A commit takes less than the shortest timer, so the first few pauses block the thread instead. */
const SHORT_PAUSES = 4;
const SHORT_PAUSE_MS = 0.2;
const neverSignalled = new Int32Array(new SharedArrayBuffer(4));
/** Past this, a writer asks more often than the others, so that none starves. */
const OVERDUE_MS = 50;

/** For a statement that is often refused as busy: recording the error's stack would cost more than the attempt. */
export function withoutStack(statement: () => void): void {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    statement();
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

/**
 * Runs `step` until SQLite no longer refuses it as busy. SQLite's own handler blocks the event loop, and its growing
 * pauses starve the writer who has waited longest. With many writers, longer pauses get more done: each wake-up costs about
 * half a call.
 */
export async function retryWhileBusy<T>(path: string, step: () => T): Promise<T> {
  for (let start: number | undefined, tries = 0; ; tries++) {
    try {
      return step();
    } catch (error) {
      if (!isBusy(error)) throw explain(error, path);
    }
    if (tries < SHORT_PAUSES) {
      Atomics.wait(neverSignalled, 0, 0, SHORT_PAUSE_MS);
      continue;
    }
    const now = performance.now();
    start ??= now;
    if (now - start > TIMEOUT_MS) {
      const cause = `Another process has kept ${path} locked for ${TIMEOUT_MS / 1000} s.`;
      throw new Refusal("JOURNAL_BUSY", cause, "Resume or end that process, then try again.");
    }
    await sleep(now - start > OVERDUE_MS ? 1 + Math.random() : 2 + Math.random() * 16);
  }
}
