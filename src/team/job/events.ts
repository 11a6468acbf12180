import * as z from "zod";

export const jobEvents = [
  /** A team's last event. All of its events are kept under the team name `archive` from then on. */
  z.strictObject({ type: z.literal("team.finished"), archive: z.string() }),
] as const;
