import * as z from "zod";

const ofTask = { task_id: z.string(), member: z.string() };
const commit = z.string().regex(/^[0-9a-f]{40,64}$/);

export const workEvents = [
  /** The holder's folder has the prerequisites' work, or the holder has been told why not. */
  z.strictObject({ type: z.literal("work.started"), ...ofTask }),
  /** What a task's author handed in from its worktree: the change from `base` to `commit`. */
  z.strictObject({ type: z.literal("work.committed"), ...ofTask, branch: z.string(), base: commit, commit }),
  z.strictObject({ type: z.literal("work.merged"), member: z.string(), into: z.string(), commit }),
] as const;
