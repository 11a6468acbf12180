import type { Crewline } from "../products/crewline.ts";
import { type Shape, seed } from "../products/seed.ts";
import { interleave, median, type Probe, time } from "../sampling.ts";
import type { Sandbox } from "../sandbox.ts";
import type { Bench, Row } from "../section.ts";
import { DOORS, type Door, type DoorName } from "./doors.ts";
import { type Operation, type Operations, operationsOn } from "./operations.ts";

/** A seeded team with every door open. */
export interface Specimen {
  name: string;
  shape: Shape;
  team: Crewline;
  operations: Operations;
  doors: Record<DoorName, Door>;
}

export async function specimen(sandbox: Sandbox, name: string, shape: Shape): Promise<Specimen> {
  const { team, firstUnread } = await seed(sandbox, shape);
  const opening = Object.entries(DOORS).map(async ([door, open]) => [door, await open(team, sandbox)]);
  const doors = Object.fromEntries(await Promise.all(opening));
  return { name, shape, team, operations: operationsOn(shape, firstUnread), doors };
}

function probeOf({ doors }: Specimen, door: DoorName, next: () => Operation): Probe {
  return async () => {
    const { before, after, ...request } = next();
    if (before) await doors.MCP(before);
    const elapsed = await time(() => doors[door](request));
    if (after) await doors.MCP(after);
    return elapsed;
  };
}

/** Twice what the job explains: far enough from noise, and far short of what a quadratic step would show. */
const SLACK = 2;

/**
 * Times every operation through every door, and compares each pair's larger team with its smaller one.
 * Shown by default are the cells that grow faster than their job, and the worst of each pair.
 */
export async function growth({ samples }: Bench, pairs: [small: Specimen, large: Specimen][]): Promise<Row[]> {
  const specimens = [...new Set(pairs.flat())];
  const rows = new Map(pairs.map((pair) => [pair, [] as Row[]]));
  for (const operation of Object.keys(specimens[0]?.operations ?? {})) {
    for (const door of Object.keys(DOORS) as DoorName[]) {
      const probes = specimens.map((each) => {
        const next = each.operations[operation];
        return [each.name, next && probeOf(each, door, next)];
      });
      const ms = await interleave(samples(door === "CLI" ? 3 : 20), Object.fromEntries(probes));
      for (const [[small, large], cells] of rows) {
        const grows = large.operations[operation]?.().grows ?? [];
        const job = grows.reduce((factor, key) => (factor * (large.shape[key] || 1)) / (small.shape[key] || 1), 1);
        cells.push({
          measure: `${large.name}: ${operation}, ${door}`,
          value: median(ms[large.name] ?? []),
          unit: "ms",
          against: { name: small.name, value: median(ms[small.name] ?? []) },
          atMost: Math.round(job * SLACK),
        });
      }
    }
  }
  const strain = ({ value, against, atMost }: Row): number => value / Number(against?.value) / Number(atMost);
  return [...rows.values()].flatMap((cells) => {
    const worst = Math.max(...cells.map(strain));
    return cells.map((cell) => ({ ...cell, detail: strain(cell) < worst }));
  });
}
