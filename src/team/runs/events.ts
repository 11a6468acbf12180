import * as z from "zod";

/** Events about a run name it, so that those of an older run can be ignored. */
const ofRun = { member: z.string(), run: z.int().positive() };

export const usage = z.strictObject({ input_tokens: z.number(), output_tokens: z.number(), cost_usd: z.number() });

export const launch = z.strictObject({
  cli: z.string(),
  /** The machine whose supervisor runs the member. */
  host: z.string(),
  cwd: z.string(),
  model: z.string().optional(),
  effort: z.string().optional(),
  isolation: z.literal("worktree").optional(),
});

export const runEvents = [
  z.strictObject({ type: z.literal("run.requested"), ...ofRun, launch }),
  z.strictObject({ type: z.literal("run.started"), ...ofRun, pid: z.int(), cwd: z.string() }),
  z.strictObject({ type: z.literal("run.stopped"), ...ofRun }),
  z.strictObject({ type: z.literal("run.failed"), ...ofRun, error: z.string() }),
  z.strictObject({ type: z.literal("turn.started"), ...ofRun }),
  z.strictObject({ type: z.literal("turn.activity"), ...ofRun, activity: z.string() }),
  z.strictObject({ type: z.literal("turn.ended"), ...ofRun, usage }),
] as const;
