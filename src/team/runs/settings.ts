import * as z from "zod";

export const runSettings = {
  disposal_timeout_ms: z.int().min(100).max(600_000).default(5_000).describe("Time a teammate gets to shut down"),
};
