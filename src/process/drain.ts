import type { Readable } from "node:stream";
import { finished } from "node:stream/promises";
import { setImmediate as afterReads, setTimeout as sleep } from "node:timers/promises";

/** Output can trail an exit, but a grandchild can also keep the pipes open for ever. */
const PATIENCE_MS = 250;

/** Resolves once all that an exited program wrote to these pipes has been read. */
export async function drained(pipes: readonly Readable[]): Promise<void> {
  const ended = Promise.allSettled(pipes.map((pipe) => finished(pipe)));
  // Node runs timers before it reads, so after a busy spell the time is up with the output still in the pipe.
  const givenUp = sleep(PATIENCE_MS, undefined, { ref: false }).then(afterReads);
  await Promise.race([ended, givenUp]);
}
