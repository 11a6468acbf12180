import * as z from "zod";

export const watchEvents = [
  z.strictObject({ type: z.literal("team.idle") }),
  z.strictObject({ type: z.literal("team.completed") }),
] as const;
