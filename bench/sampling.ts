import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

/** Takes one sample and returns it, so that it can leave its own set-up out of the figure. */
export type Probe = () => Promise<number>;

export async function time(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export function timed(work: () => unknown): Probe {
  return () => time(work);
}

/**
 * Samples the probes in turns, so that whatever else the machine does falls on all alike and their ratios hold.
 * A tenth more samples come first as a warm-up and are dropped. An absent probe gets no samples.
 */
export async function interleave<Name extends string>(
  count: number,
  probes: Record<Name, Probe | undefined>,
): Promise<Record<Name, number[]>> {
  const runs = Object.entries<Probe | undefined>(probes).map(([name, probe]) => ({
    name,
    probe,
    taken: [] as number[],
  }));
  const total = count + Math.ceil(count / 10);
  const perTurn = Math.ceil(count / 50);
  for (let done = 0; done < total; done += perTurn) {
    for (const { probe, taken } of runs) {
      for (let i = 0; probe && i < perTurn; i++) taken.push(await probe());
    }
    runs.push(...runs.splice(0, 1));
  }
  return Object.fromEntries(runs.map(({ name, taken }) => [name, taken.slice(-count)])) as Record<Name, number[]>;
}

/** NaN when there are no samples, which the table shows as not measured. */
export function percentile(samples: number[], rank: number): number {
  return samples.toSorted((a, b) => a - b)[Math.ceil((samples.length * rank) / 100) - 1] ?? Number.NaN;
}

export function median(samples: number[]): number {
  return percentile(samples, 50);
}

export function residentMegabytes(pid: number): number {
  return Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1024;
}

/** The share of one core that a process uses, in all its threads, over the next `ms`. */
export async function cpuPercent(pid: number, ms: number): Promise<number> {
  const nanoseconds = (): number =>
    readdirSync(`/proc/${pid}/task`)
      .map((thread) => Number.parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, "utf8"), 10))
      .reduce((sum, each) => sum + each);
  const before = nanoseconds();
  await sleep(ms);
  return ((nanoseconds() - before) / 1e6 / ms) * 100;
}
