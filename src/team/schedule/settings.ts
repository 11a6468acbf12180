import * as z from "zod";

const workers = z.strictObject({
  kinds: z.array(z.string().trim().min(1).max(64)).max(16).describe("Kinds of CLI, used in turn"),
  max: z.int().min(0).max(1_000).default(4).describe("Workers that hold a task at one time"),
  max_context_tokens: z.int().min(1).optional().describe("From this size on, a task gets a new conversation; 100,000"),
});

export const scheduleSettings = {
  workers: workers.describe("Worktree teammates that are launched as tasks become ready"),
};
