import * as z from "zod";

export const reportEvents = [
  /** A process has undertaken to run `notify_command` for these news items, so no other does. */
  z.strictObject({ type: z.literal("person.notified"), items: z.array(z.string()) }),
] as const;
