import type { EventOf, TeamEvent } from "../events.ts";
import type { Member } from "../roster/state.ts";
import type { Launch, Launched } from "../runs/state.ts";
import type { TeamState } from "../state.ts";

/** How many claims are remembered, to tell that a ready task is being passed over. */
export const CLAIMS_REMEMBERED = 128;

const MAX_CONTEXT_TOKENS = 100_000;

interface Claim {
  readonly member: string;
  readonly task_id: string;
  readonly seq: number;
  readonly paths: readonly string[];
}

/** What an active task has been seen to change. */
export interface Edits {
  readonly task_id: string;
  readonly paths: readonly string[];
  readonly clashes: readonly { readonly other: string; readonly paths: readonly string[] }[];
}

export interface Schedule {
  readonly edits: readonly Edits[];
  /** The `created_seq` of the tasks that were claimed last, newest first. */
  readonly claims: readonly number[];
  /** The task that each member claimed last. */
  readonly latest: readonly Claim[];
  /** The last event that may have given a member something new to take. */
  readonly opened: number;
  /** Where workers are launched. */
  readonly project?: string;
  /** One for each kind that workers are launched of. */
  readonly launches: readonly Launch[];
  /** Kinds whose worker did not start. They are tried again once tasks are added or settings change. */
  readonly brokenKinds: readonly string[];
  readonly workers: readonly string[];
}

export function initialSchedule(): Schedule {
  return { edits: [], claims: [], latest: [], opened: 0, launches: [], brokenKinds: [], workers: [] };
}

export function isWorker({ schedule }: TeamState, member: string): boolean {
  return schedule.workers.includes(member);
}

/** Whether this member's conversation is too large to carry into another task. */
export function isGrown({ settings }: TeamState, { run }: Member): boolean {
  return (run?.contextTokens ?? 0) >= (settings.workers.max_context_tokens ?? MAX_CONTEXT_TOKENS);
}

/** Whether this is a worker with a large conversation, which has been handed a task since its last turn. */
export function startsAfresh(state: TeamState, member: Launched): boolean {
  const { name, run } = member;
  const hasNewTask = state.schedule.latest.some((claim) => claim.member === name && claim.seq > run.epoch);
  return isWorker(state, name) && !run.turn && isGrown(state, member) && hasNewTask;
}

function afterClaim({ schedule, board }: TeamState, event: EventOf<"task.claimed">): Partial<Schedule> {
  const { task_id, assignee, seq } = event;
  const { created_seq = 0, write_scopes: paths = [] } = board.get(task_id) ?? {};
  return {
    claims: [created_seq, ...schedule.claims.slice(0, CLAIMS_REMEMBERED - 1)],
    latest: [...schedule.latest.filter(({ member }) => member !== assignee), { member: assignee, task_id, seq, paths }],
  };
}

function afterLook({ edits, latest }: Schedule, { task_id, paths }: EventOf<"edits.seen">): Partial<Schedule> {
  const clashes = edits.find((each) => each.task_id === task_id)?.clashes ?? [];
  return {
    edits: [...edits.filter((each) => each.task_id !== task_id), { task_id, paths, clashes }],
    latest: latest.map((claim) => (claim.task_id === task_id && paths.length > 0 ? { ...claim, paths } : claim)),
  };
}

function afterClash({ edits }: Schedule, { task_id, other, paths }: EventOf<"edits.clashed">): Edits[] {
  return edits.map((each) => {
    const partner = each.task_id === task_id ? other : each.task_id === other ? task_id : undefined;
    return partner ? { ...each, clashes: [...each.clashes, { other: partner, paths }] } : each;
  });
}

function withoutEdits({ edits }: Schedule, id: string): Edits[] {
  return edits
    .filter(({ task_id }) => task_id !== id)
    .map((each) => ({ ...each, clashes: each.clashes.filter(({ other }) => other !== id) }));
}

function changesOf(state: TeamState, event: TeamEvent): Partial<Schedule> | undefined {
  const { workers, brokenKinds, latest } = state.schedule;
  switch (event.type) {
    case "task.claimed":
      return afterClaim(state, event);
    case "task.created":
    case "team.configured":
      return { opened: event.seq, brokenKinds: [] };
    case "task.assigned":
    case "task.released":
    case "task.reopened":
    case "task.completed":
    case "task.cancelled":
    case "task.deleted":
      return { opened: event.seq, edits: withoutEdits(state.schedule, event.task_id) };
    case "edits.seen":
      return afterLook(state.schedule, event);
    case "edits.clashed":
      return { edits: afterClash(state.schedule, event) };
    case "task.edited": {
      const { depends_on, write_scopes, reviewers, cli } = event.changes;
      return (depends_on ?? write_scopes ?? reviewers ?? cli) ? { opened: event.seq } : undefined;
    }
    case "workers.configured":
      return { project: event.project, launches: event.launches };
    case "workers.added":
      return { workers: [...workers, event.member] };
    case "run.failed": {
      const run = state.members.get(event.member)?.run;
      const isBroken = run?.hasStarted === false && workers.includes(event.member);
      return isBroken ? { brokenKinds: [...brokenKinds, run.cli] } : undefined;
    }
    case "member.left":
      return {
        workers: workers.filter((name) => name !== event.member),
        latest: latest.filter(({ member }) => member !== event.member),
      };
    default:
      return undefined;
  }
}

export function evolveSchedule(state: TeamState, event: TeamEvent): void {
  const changes = changesOf(state, event);
  if (changes) state.schedule = { ...state.schedule, ...changes };
}
