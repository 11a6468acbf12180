import * as z from "zod";
import { runSettings } from "./runs/settings.ts";
import { scheduleSettings } from "./schedule/settings.ts";
import { DEFAULT_SETTINGS } from "./settings.ts";
import { stallSettings } from "./stalls/settings.ts";
import { taskSettings } from "./tasks/settings.ts";
import { workspaceSettings } from "./workspace/settings.ts";

const fields = {
  max_members: z.int().min(1).max(1_000).describe("Teammates that are not shut down"),
  max_message_bytes: z.int().min(1).max(1_048_576).describe("Size of one message, in UTF-8"),
  language: z.enum(["en", "zh"]).describe("Language of briefs, notices and tool descriptions"),
  notify_command: z
    .string()
    .trim()
    .max(4_096)
    .describe("Shell command to run when the person is needed or the job ends; it gets JSON on stdin"),
  ...taskSettings,
  ...runSettings,
  ...scheduleSettings,
  ...stallSettings,
  ...workspaceSettings,
};

type Fields = typeof fields;

export type Settings = { [Name in keyof Fields]: z.output<Fields[Name]> };

export const settingsSchema = z.strictObject(
  Object.fromEntries(
    Object.entries<z.ZodType>(fields).map(([name, field]) => [
      name,
      field.default(DEFAULT_SETTINGS[name as keyof Fields]),
    ]),
  ) as { [Name in keyof Fields]: z.ZodDefault<Fields[Name]> },
);
