import * as z from "zod";
import { standingRule } from "../runs/settings.ts";

const request_id = z.string();

export const requestEvents = [
  z.strictObject({
    type: z.literal("request.opened"),
    request_id,
    kind: z.enum(["plan", "permission", "question"]),
    /** Who is waiting for the answer. */
    member: z.string(),
    text: z.string(),
    task_id: z.string().optional(),
    /** Of a permission: why it is wanted, whether no sandbox would limit it, and what "always allow" would store. */
    reason: z.string().optional(),
    unsandboxed: z.boolean().optional(),
    rule: standingRule.optional(),
  }),
  z.strictObject({ type: z.literal("request.decided"), request_id, approved: z.boolean(), feedback: z.string() }),
  z.strictObject({ type: z.literal("request.withdrawn"), request_id }),
] as const;
