import * as z from "zod";

export const workspaceEvents = [
  z.strictObject({ type: z.literal("file.written"), path: z.string(), version: z.int(), content: z.string() }),
] as const;
