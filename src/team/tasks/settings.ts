import * as z from "zod";

export const taskSettings = {
  max_tasks: z.int().min(1).max(100_000).describe("Open tasks"),
  max_active_tasks: z.int().min(1).max(100_000).describe("Tasks that one member holds at a time"),
  dispatch_mode: z
    .enum(["autonomous", "scheduled"])
    .describe("Whether members claim tasks, or are handed those assigned to them"),
  max_review_rounds: z.int().min(1).max(100).describe("Failed reviews of a task before it escalates"),
  check_command: z.string().trim().max(4_096).describe("Shell command that must pass to complete a task"),
  check_timeout_s: z.number().min(0.1).max(86_400).describe("Time that the check command may take"),
  check_sandbox: z.boolean().describe("Whether the check, the set-up and hooks run in a sandbox"),
  check_writable: z
    .array(
      z
        .string()
        .max(4_096)
        .regex(/^(~\/|\/|[a-z]:[\\/])[^\0]*$/i, "must be an absolute path, or start with ~/"),
    )
    .max(100)
    .describe("More paths that they may write in the sandbox"),
  setup_command: z.string().trim().max(4_096).describe("Shell command that prepares a worktree, such as `npm ci`"),
  setup_timeout_s: z.number().min(0.1).max(86_400).describe("Time that the set-up command may take"),
};
