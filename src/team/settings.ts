import * as z from "zod";
import { runSettings } from "./runs/settings.ts";
import { taskSettings } from "./tasks/settings.ts";
import { watchSettings } from "./watch/settings.ts";
import { workspaceSettings } from "./workspace/settings.ts";

export const settingsSchema = z.strictObject({
  max_members: z.int().min(1).max(1_000).default(16).describe("Teammates that are not shut down"),
  max_message_bytes: z.int().min(1).max(1_048_576).default(65_536).describe("Size of one message, in UTF-8"),
  language: z.enum(["en", "zh"]).default("en").describe("Language of briefs, notices and tool descriptions"),
  ...taskSettings,
  ...runSettings,
  ...watchSettings,
  ...workspaceSettings,
});

export type Settings = z.output<typeof settingsSchema>;

export const DEFAULT_SETTINGS: Settings = settingsSchema.parse({}, { jitless: true });
