import * as z from "zod";
import { launch } from "../runs/events.ts";

const paths = z.array(z.string());

export const scheduleEvents = [
  /** How to launch a worker of each kind in the setting `workers`, worked out where the person set it. */
  z.strictObject({ type: z.literal("workers.configured"), project: z.string(), launches: z.array(launch) }),
  /** The scheduler launched this member, and hands it tasks. */
  z.strictObject({ type: z.literal("workers.added"), member: z.string() }),
  /** The files that a task's worktree has changed so far. */
  z.strictObject({ type: z.literal("edits.seen"), task_id: z.string(), paths }),
  /** Two changes under way touch the same lines of these files. */
  z.strictObject({ type: z.literal("edits.clashed"), task_id: z.string(), other: z.string(), paths }),
] as const;
