import * as z from "zod";

export const jobEvents = [
  /** A team's last event. All of its events are kept under the team name `archive` from then on. */
  z.strictObject({ type: z.literal("team.finished"), archive: z.string() }),
  /** What `crewline up` was asked to do. A goal or an issue is planned only once. */
  z.strictObject({
    type: z.literal("job.started"),
    title: z.string(),
    goal: z.string().optional(),
    issue: z.int().optional(),
  }),
] as const;
