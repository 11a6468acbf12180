import * as z from "zod";

const ofTask = { task_id: z.string(), member: z.string() };
const commit = z.string().regex(/^[0-9a-f]{40,64}$/);
/** An id that is kept in the repository's git folder, and so outlasts a move. */
const repository = z.string();
const paths = z.array(z.string());

/** What one task did, frozen as one commit on top of `base`. An empty change has `base` as its commit. */
export const change = z.strictObject({
  ...ofTask,
  repository,
  base: commit,
  commit,
  /** Paths that would have been refused, had the author not named them. */
  insisted: paths.optional(),
  /** `passed` at hand-in, or `waived` by the person. Absent if the team had no check. */
  check: z.enum(["passed", "waived"]).optional(),
  /** An earlier change of this task that passed its review and then could not land. */
  replaces: commit.optional(),
});

export const landed = z.strictObject({ ...ofTask, commit, insisted: paths.optional() });

/** The team branch of one repository: `base`, and on it a line of landed commits. */
export const teamBranch = z.strictObject({
  repository,
  /** The person's checkout, and the machine whose supervisor lands changes there. */
  project: z.string(),
  host: z.string(),
  /** The way from the checkout's root to the folder that the check runs in. */
  prefix: z.string(),
  /** The person's branch, or `HEAD` if that was detached. */
  base_branch: z.string(),
  base: commit,
  undelivered: z.array(landed),
  /** A commit of the base branch that could not be followed, and is not tried again. */
  stuck_at: commit.optional(),
  /** Where `crewline pr` last pushed to, and the tip that it pushed. */
  pushed: z.strictObject({ remote: z.string(), branch: z.string(), tip: commit }).optional(),
  /** A tip that fails the check, once that has been reported. */
  failing: commit.optional(),
  /** The task that reconciles the landed work with the person's branch, after a merge could not. */
  reconciling: z.strictObject({ task_id: z.string(), into: z.string(), onto: commit }).optional(),
});

/** Work that left a worktree without landing: what `commit` changes in `base`. */
export const savedWork = z.strictObject({
  member: z.string(),
  task_id: z.string().optional(),
  repository,
  base: commit,
  /** With `conflicts` this is a tree, since no commit may hold conflict markers. */
  commit,
  conflicts: paths.optional(),
  /** Whether the task's next holder starts from it. */
  resumable: z.boolean(),
});

export const landingEvents = [
  /** The holder's folder is ready for the task, or the holder has been told why not. */
  z.strictObject({ type: z.literal("work.started"), ...ofTask }),
  /** The member's worktree no longer holds anything of its last task. */
  z.strictObject({ type: z.literal("worktree.freed"), member: z.string() }),
  savedWork.extend({ type: z.literal("work.saved") }),
  change.extend({ type: z.literal("change.handed_in") }),
  /** Moves the team branch. With `flaky`, the check failed once on this commit and then passed. */
  landed.extend({ type: z.literal("change.landed"), repository, flaky: z.boolean().optional() }),
  z.strictObject({ type: z.literal("branch.set"), branch: teamBranch }),
  /** Work reached the person's branch. `member` is empty for the whole team's. */
  z.strictObject({
    type: z.literal("work.merged"),
    member: z.string(),
    into: z.string(),
    commit,
    tasks: z.array(z.string()).optional(),
  }),
  /** A hand-in of journal format 1, when each member had a branch of its own and there was no team branch. */
  z.strictObject({ type: z.literal("work.committed"), ...ofTask, branch: z.string(), base: commit, commit }),
  /** These hand-ins of format 1 have been brought onto the team branch, or need not be. */
  z.strictObject({ type: z.literal("work.migrated"), commits: z.array(commit) }),
] as const;
