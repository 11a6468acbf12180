import * as z from "zod";

export const workflowEvents = [
  z.strictObject({ type: z.literal("workflow.started"), workflow_id: z.string(), file: z.string() }),
] as const;
