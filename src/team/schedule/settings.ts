import * as z from "zod";

const workers = z.strictObject({
  kinds: z.array(z.string().trim().min(1).max(64)).max(16).describe("Kinds of CLI, used in turn"),
  max: z.int().min(0).max(1_000).default(4).describe("Workers that hold a task at one time"),
});

export const scheduleSettings = {
  workers: workers.describe("Worktree teammates that are launched as tasks become ready"),
};
