import * as z from "zod";

export const taskSettings = {
  max_tasks: z.int().min(1).max(100_000).default(256).describe("Open tasks"),
  max_active_tasks: z.int().min(1).max(100_000).default(1).describe("Tasks that one member holds at a time"),
  dispatch_mode: z
    .enum(["autonomous", "scheduled"])
    .default("autonomous")
    .describe("Whether members claim tasks, or are handed those assigned to them"),
  max_review_rounds: z.int().min(1).max(100).default(3).describe("Failed reviews of a task before it escalates"),
  check_command: z.string().trim().max(4_096).default("").describe("Shell command that must pass to complete a task"),
  check_timeout_s: z.number().min(0.1).max(86_400).default(270).describe("Time that the check command may take"),
};
