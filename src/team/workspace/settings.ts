import * as z from "zod";

export const workspaceSettings = {
  workspace: z.boolean().default(true).describe("Offer the shared workspace"),
  max_workspace_files: z.int().min(1).max(100_000).default(1_000).describe("Files in the shared workspace"),
  max_file_bytes: z.int().min(1).max(4_194_304).default(1_048_576).describe("Size of one workspace file, in UTF-8"),
  lock_timeout_s: z.number().min(0.1).max(86_400).default(300).describe("Time until a workspace lock expires"),
};
