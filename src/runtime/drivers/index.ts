import type { Driver } from "./driver.ts";

/** Each protocol by the name that a kind of CLI gives it. */
export const DRIVERS = new Map<string, () => Promise<{ driver: Driver }>>([
  ["claude", () => import("./claude.ts")],
  ["codex", () => import("./codex.ts")],
  ["acp", () => import("./acp.ts")],
  ["command", () => import("./command.ts")],
]);
