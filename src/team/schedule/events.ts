import * as z from "zod";
import { launch } from "../runs/events.ts";

export const scheduleEvents = [
  /** How to launch a worker of each kind in the setting `workers`, worked out where the person set it. */
  z.strictObject({ type: z.literal("workers.configured"), project: z.string(), launches: z.array(launch) }),
  /** The scheduler launched this member, and hands it tasks. */
  z.strictObject({ type: z.literal("workers.added"), member: z.string() }),
] as const;
