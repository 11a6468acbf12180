import { setTimeout as sleep } from "node:timers/promises";
import type { Seat } from "./products/product.ts";
import { type Probe, time, timed } from "./sampling.ts";
import type { Command, Sandbox } from "./sandbox.ts";

type Work = () => Promise<unknown>;

export function prose(bytes: number): string {
  return "".padEnd(bytes, "The parser is done and its tests pass. ");
}

export const MESSAGE = prose(200);

/** From spawning a server until it has listed its tools. */
export function starting(sandbox: Sandbox, command: Command): Probe {
  return async () => {
    const start = performance.now();
    const server = await sandbox.connect(command);
    await server.toolBytes();
    const elapsed = performance.now() - start;
    await server.stop();
    return elapsed;
  };
}

/** From the start of a send until a wait that was already blocked returns. */
export function waking(wait: Work, send: Work): Probe {
  return async () => {
    const woken = wait().then(() => performance.now());
    // A pause of random length meets a server that polls at every point of its cycle.
    await sleep(20 + Math.random() * 50);
    const start = performance.now();
    const [end] = await Promise.all([woken, send()]);
    if (end < start) throw new Error("The wait returned before anything was sent.");
    return end - start;
  };
}

/** Runs the writers at once, each `count` times in a row. */
export async function writesPerSecond(writers: Work[], count: number): Promise<number> {
  const repeat = async (write: Work): Promise<void> => {
    for (let i = 0; i < count; i++) await write();
  };
  return (writers.length * count * 1000) / (await time(() => Promise.all(writers.map(repeat))));
}

export function creating(lead: Seat): Probe {
  return timed(() => lead.create());
}

/** The lead posts tasks fifty at a time, and the worker claims and completes them one by one. */
export function claiming(lead: Seat, worker: Seat): Probe {
  const posted: string[] = [];
  return async () => {
    if (posted.length === 0) while (posted.length < 50) posted.push(await lead.create());
    const id = String(posted.shift());
    const elapsed = await time(() => worker.claim(id));
    await worker.complete(id);
    return elapsed;
  };
}
