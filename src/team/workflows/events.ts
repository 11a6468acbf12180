import * as z from "zod";
import { usage } from "../runs/events.ts";

const workflow_id = z.string();
/** A step is named by a hash of its input, and a count that tells equal inputs apart. */
const ofStep = { workflow_id, step: z.string() };

export const workflowEvents = [
  /** A resumed run starts again under the same id. */
  z.strictObject({
    type: z.literal("workflow.started"),
    workflow_id,
    name: z.string(),
    /** Absent for `crewline ask`. */
    file: z.string().optional(),
    cwd: z.string(),
    args: z.array(z.string()),
  }),
  z.strictObject({ type: z.literal("workflow.logged"), workflow_id, text: z.string() }),
  z.strictObject({
    type: z.literal("workflow.ended"),
    workflow_id,
    outcome: z.enum(["completed", "failed", "interrupted"]),
    error: z.string().optional(),
  }),
  z.strictObject({ type: z.literal("workflow.stop_requested"), workflow_id }),
  /** A resumed run took this step's answer from an earlier attempt. */
  z.strictObject({ type: z.literal("step.reused"), ...ofStep, phase: z.string() }),
  z.strictObject({
    type: z.literal("step.started"),
    ...ofStep,
    label: z.string(),
    phase: z.string(),
    /** A worker's step has a CLI, and a person's step a request. */
    cli: z.string().optional(),
    request_id: z.string().optional(),
  }),
  z.strictObject({
    type: z.literal("step.finished"),
    ...ofStep,
    /** The answer as it was given. With a schema it is JSON. */
    answer: z.string(),
    /** Where an isolated step left its work. */
    worktree: z.strictObject({ name: z.string(), branch: z.string(), path: z.string() }).optional(),
    usage,
  }),
  z.strictObject({ type: z.literal("step.failed"), ...ofStep, error: z.string(), usage }),
  /** The run ended while the step was under way. */
  z.strictObject({ type: z.literal("step.stopped"), ...ofStep, usage }),
] as const;
