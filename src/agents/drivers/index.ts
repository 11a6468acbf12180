import type { Driver, Interactive } from "./driver.ts";

export interface DriverEntry {
  load(): Promise<{ driver: Driver; interactive?: Interactive }>;
  /** Its CLIs say how many tokens they use, but not what those cost. */
  omitsCost?: boolean;
  /** Its CLIs run commands in a sandbox. */
  hasSandbox?: boolean;
}

/** Each protocol by the name that a kind of CLI gives it. */
export const DRIVERS = new Map<string, DriverEntry>([
  ["claude", { load: () => import("./claude.ts"), hasSandbox: true }],
  ["codex", { load: () => import("./codex.ts"), omitsCost: true, hasSandbox: true }],
  ["acp", { load: () => import("./acp.ts"), omitsCost: true }],
  ["command", { load: () => import("./command.ts") }],
]);
