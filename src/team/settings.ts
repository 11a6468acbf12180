import type { Settings } from "./settings-schema.ts";

export type { Settings };

/** Apart from their schemas, which take a start milliseconds to build and which only a change of settings needs. */
export const DEFAULT_SETTINGS: Settings = {
  max_members: 16,
  max_message_bytes: 65_536,
  language: "en",
  max_tasks: 256,
  max_active_tasks: 1,
  dispatch_mode: "autonomous",
  max_review_rounds: 3,
  check_command: "",
  check_timeout_s: 270,
  disposal_timeout_ms: 5_000,
  approval_timeout_s: 600,
  idle_timeout_s: 600,
  lead_timeout_s: 60,
  max_turns_without_progress: 30,
  member_budget_usd: 0,
  member_budget_tokens: 0,
  team_budget_usd: 0,
  team_budget_tokens: 0,
  clis: {},
  model_pool: { strategy: "round_robin", models: [] },
  nudge_after_s: 600,
  review_reminder_s: 600,
  review_timeout_s: 1_800,
  absence_timeout_s: 10,
  detect_loops: true,
  workspace: true,
  max_workspace_files: 1_000,
  max_file_bytes: 1_048_576,
  lock_timeout_s: 300,
};
