/** Bounds on input that are not team settings. Text is counted in characters. */
export const LIMITS = {
  name: 64,
  key: 200,
  title: 200,
  description: 200,
  content: 16_384,
  note: 4_096,
  path: 512,
  tasksPerCall: 10_000,
  dependencies: 1_000,
  writeScopes: 64,
  reviewers: 8,
  waitSeconds: 3_600,
} as const;

/** A worktree's ports, which start at `CREWLINE_PORT`. */
export const PORTS_PER_WORKTREE = 10;
