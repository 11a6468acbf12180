import * as z from "zod";

/** A held task that does not move, work that nobody takes, a vote that does not come, and a holder that has gone. */
export const stall = z.enum(["claim", "unclaimed", "vote", "absence"]);

export const stallEvents = [
  z.strictObject({ type: z.literal("team.idle") }),
  z.strictObject({ type: z.literal("team.completed") }),
  z.strictObject({ type: z.literal("stall.noticed"), stall, stalled_task: z.string(), member: z.string() }),
  /** The milliseconds on each timer when the process that counted them ended. The next one goes on from these. */
  z.strictObject({ type: z.literal("clock.paused"), readings: z.record(z.string(), z.number()) }),
] as const;
