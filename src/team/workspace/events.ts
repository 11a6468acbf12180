import * as z from "zod";

const path = z.string();

export const workspaceEvents = [
  z.strictObject({ type: z.literal("file.written"), path, version: z.int(), content: z.string() }),
  z.strictObject({ type: z.literal("file.locked"), path }),
  z.strictObject({ type: z.literal("file.unlocked"), path }),
] as const;
