import * as z from "zod";

/** What `crewline repair` writes. Neither changes the state. */
export const repairEvents = [
  /** Takes the place of an event that is missing or cannot be applied, so that later events keep their numbers. */
  z.strictObject({ type: z.literal("event.lost"), cause: z.string(), original: z.string().optional() }),
  /** Tells running processes to load the team again. */
  z.strictObject({ type: z.literal("journal.repaired"), lost: z.int() }),
] as const;
