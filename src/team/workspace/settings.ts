import * as z from "zod";

export const workspaceSettings = {
  workspace: z.boolean().describe("Offer the shared workspace"),
  max_workspace_files: z.int().min(1).max(100_000).describe("Files in the shared workspace"),
  max_file_bytes: z.int().min(1).max(4_194_304).describe("Size of one workspace file, in UTF-8"),
  lock_timeout_s: z.number().min(0.1).max(86_400).describe("Time until a workspace lock expires"),
};
