import type { Floors } from "./floors/floors.ts";
import type { PeerCommands } from "./products/peers.ts";
import type { Sandbox } from "./sandbox.ts";

/**
 * One line of the table. With `against`, the target bounds the ratio of the two values; without, the value itself.
 * A value of NaN stands for something that was not measured, such as a peer that was not given.
 */
export interface Row {
  measure: string;
  value: number;
  unit: string;
  against?: { name: string; value: number };
  atMost?: number;
  atLeast?: number;
  /** Shown only with `--detail`, or when it misses its target. */
  detail?: boolean;
}

export interface JobOptions {
  seeds: number;
  firstSeed: number;
  jobSeconds: number;
  jobGap: number;
  replay?: string;
  commits: number;
}

export interface Bench {
  /** Emptied after each section. */
  sandbox: Sandbox;
  floors: Floors;
  peers: PeerCommands;
  job: JobOptions;
  /** Set for a run that only shows that the benchmark works: use small sizes. */
  quick: boolean;
  /** `full`, or a tenth of it in a quick run. */
  samples(full: number): number;
}

/** The default export of each file in `sections/`. */
export type Section = (bench: Bench) => Promise<Row[]>;

type Reference = NonNullable<Row["against"]> & Pick<Row, "atMost" | "atLeast">;

/** One value beside several references: a row for each. */
export function versus(measure: string, value: number, unit: string, references: Reference[]): Row[] {
  return references.map(({ atMost, atLeast, ...against }) => ({ measure, value, unit, against, atMost, atLeast }));
}
