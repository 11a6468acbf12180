import * as z from "zod";
import { endpoint } from "./settings.ts";

/** Events about a run name it, so that those of an older run can be ignored. */
const ofRun = { member: z.string(), run: z.int().positive() };

export const usage = z.strictObject({ input_tokens: z.number(), output_tokens: z.number(), cost_usd: z.number() });

export const modelChoice = z.strictObject({
  model: z.string().optional(),
  effort: z.string().optional(),
  endpoint: endpoint.optional(),
});

export const kindChoice = z.strictObject({ cli: z.string(), ...modelChoice.shape });

/** A host to reach by ssh, and a folder there: absolute, or from the login's home. */
export const remote = z.strictObject({ host: z.string(), cwd: z.string() });

export const launch = z.strictObject({
  cli: z.string(),
  /** The machine whose supervisor runs the member. */
  host: z.string(),
  cwd: z.string(),
  /** Where its CLI runs, if not beside the supervisor. */
  ssh: remote.optional(),
  ...modelChoice.shape,
  isolation: z.literal("worktree").optional(),
  /** The conversation that it starts from a copy of. */
  fork: z.string().optional(),
  /** What its role's file said when it was spawned. */
  role: z.strictObject({ name: z.string(), instructions: z.string(), isReadOnly: z.boolean() }).optional(),
  /** It has no tools, so what it writes is mailed back for it. */
  bridged: z.boolean().optional(),
});

export const trouble = z.strictObject({
  kind: z.enum(["login", "rate_limit", "context_full", "error"]),
  detail: z.string(),
  /** When a usage limit ends, if the CLI has said. */
  resets_at: z.iso.datetime().optional(),
});
export const processTree = z.strictObject({ mark: z.string(), born: z.number() });

/** Where a team is: its journal's real path or database name, and its own name. */
export const home = z.strictObject({ journal: z.string(), team: z.string() });
/** Why a member goes on in a new conversation. */
export const renewal = z.enum(["limit", "login", "context", "lost", "moved", "respawned"]);

export const runEvents = [
  z.strictObject({ type: z.literal("run.requested"), ...ofRun, launch, prompt: z.string().optional() }),
  /** Stored before the process exists, so that a later supervisor can find what a crash left behind. */
  z.strictObject({ type: z.literal("run.launching"), ...ofRun, tree: processTree }),
  z.strictObject({
    type: z.literal("run.started"),
    ...ofRun,
    pid: z.int().optional(),
    cwd: z.string(),
    login: z.string().optional(),
  }),
  /** The process is gone, and the next mail resumes it. With `error`, it crashed. */
  z.strictObject({ type: z.literal("run.stopped"), ...ofRun, error: z.string().optional() }),
  z.strictObject({ type: z.literal("run.failed"), ...ofRun, error: z.string() }),
  /** An operator's order, for the supervisor to carry out. `kill` is a shutdown that does not ask first. */
  z.strictObject({ type: z.literal("run.ordered"), ...ofRun, order: z.enum(["interrupt", "shutdown", "kill"]) }),
  z.strictObject({ type: z.literal("run.model_set"), ...ofRun, choice: modelChoice }),
  z.strictObject({ type: z.literal("run.troubled"), ...ofRun, trouble: trouble.optional() }),
  z.strictObject({ type: z.literal("run.retried"), ...ofRun }),
  z.strictObject({ type: z.literal("run.offered"), ...ofRun, task_id: z.string() }),
  /** Its project was moved or copied, or its machine has a new name. */
  z.strictObject({ type: z.literal("run.moved"), ...ofRun, host: z.string(), project: z.string(), cwd: z.string() }),
  /** Its next turn begins a new conversation. With `reason`, from a hand-over note; with `to`, under another kind of CLI. */
  z.strictObject({ type: z.literal("run.renewed"), ...ofRun, reason: renewal.optional(), to: kindChoice.optional() }),
  z.strictObject({ type: z.literal("run.fallback_failed"), ...ofRun, cli: z.string(), error: z.string() }),
  /** The person has its conversation open in a terminal, whose processes are marked with `tree`. */
  z.strictObject({ type: z.literal("run.attached"), ...ofRun, tree: processTree }),
  /** `usage` is what was spent in the terminal, unless that could not be found out. */
  z.strictObject({ type: z.literal("run.detached"), ...ofRun, usage: usage.optional() }),
  z.strictObject({ type: z.literal("turn.started"), ...ofRun, conversation: z.string().optional() }),
  z.strictObject({
    type: z.literal("turn.activity"),
    ...ofRun,
    activity: z.string(),
    context_tokens: z.number().optional(),
  }),
  z.strictObject({
    type: z.literal("turn.ended"),
    ...ofRun,
    usage,
    outcome: z.enum(["completed", "interrupted", "failed", "cut"]),
    /** The size of the conversation, if the CLI has said. */
    context_tokens: z.number().optional(),
  }),
  /** The launched members' processes and folders belong to the team in this place, and not to a copy of it. */
  z.strictObject({ type: z.literal("team.located"), home }),
  /** The time of a usage limit's reset has come. */
  z.strictObject({ type: z.literal("limit.reset") }),
  z.strictObject({ type: z.literal("team.stopped") }),
  z.strictObject({ type: z.literal("team.resumed") }),
] as const;
