import * as z from "zod";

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
  }),
  z.strictObject({ type: z.literal("request.decided"), request_id, approved: z.boolean(), feedback: z.string() }),
  z.strictObject({ type: z.literal("request.withdrawn"), request_id }),
] as const;
