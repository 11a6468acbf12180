import * as z from "zod";

const mail = { to: z.array(z.string()), content: z.string(), quiet: z.boolean().optional() };
const cursor = { member: z.string(), after: z.int().min(0), offset: z.int().min(0), person: z.int().optional() };

export const mailEvents = [
  z.strictObject({
    type: z.literal("message.sent"),
    ...mail,
    broadcast: z.boolean().optional(),
    key: z.string().optional(),
  }),
  /** Mail that the rules write, such as an assignment. */
  z.strictObject({ type: z.literal("notice.sent"), ...mail, kind: z.string(), task_id: z.string().optional() }),
  z.strictObject({ type: z.literal("mail.delivered"), ...cursor }),
  /** Moves the cursor back: a delivery turned out to be lost, or the member asked to read again. */
  z.strictObject({ type: z.literal("mail.returned"), ...cursor }),
  /** The actor gave up on a call that another HTTP server may be answering; without `call`, on its earlier waits. */
  z.strictObject({ type: z.literal("call.cancelled"), call: z.string().optional() }),
] as const;
