import type * as z from "zod";
import type { EventStamp, TeamEvent } from "../events.ts";
import type { TeamState } from "../state.ts";
import type { change, landed, savedWork, teamBranch } from "./events.ts";
import { evolveOldHandIns, type OldHandIn } from "./format-1.ts";

export type Change = Readonly<z.output<typeof change>>;
export type Landed = Readonly<z.output<typeof landed>>;
export type TeamBranch = Readonly<z.output<typeof teamBranch>>;
export type SavedWork = Readonly<z.output<typeof savedWork>>;

/** How tasks map onto commits. Git holds the commits, and this says which of them count. */
export interface Landing {
  readonly branches: readonly TeamBranch[];
  /** Active tasks whose holder's folder is ready. A task that is sent back must be made ready again. */
  readonly started: readonly string[];
  /** The task whose work each worktree holds, even if the member no longer has that task. */
  readonly serving: readonly { member: string; task_id: string; hasLanded?: true }[];
  /** The last change of each active task, in the order of the landing queue. */
  readonly changes: readonly (Change & { readonly isAccepted?: true })[];
  readonly saved: readonly SavedWork[];
  readonly oldHandIns: readonly OldHandIn[];
}

export function initialLanding(): Landing {
  return { branches: [], started: [], serving: [], changes: [], saved: [], oldHandIns: [] };
}

function bodyOf<Event extends EventStamp & { type: string }>(event: Event): Omit<Event, keyof EventStamp | "type"> {
  const { seq: _seq, time: _time, actor: _actor, type: _type, ...body } = event;
  return body;
}

function withoutTask<Item extends { task_id?: string }>(items: readonly Item[], id: string): Item[] {
  return items.filter(({ task_id }) => task_id !== id);
}

function withoutResumable(saved: readonly SavedWork[], id: string | undefined): SavedWork[] {
  return saved.filter(({ task_id, resumable }) => !resumable || task_id !== id);
}

/** A task has one piece of work to resume from: the newest, which was built on the one before. */
function withSaved(saved: readonly SavedWork[], work: SavedWork): SavedWork[] {
  return [...(work.resumable ? withoutResumable(saved, work.task_id) : saved), work];
}

/** A change whose task ends or changes hands without landing is saved. */
function afterLeaving({ started, changes, saved }: Landing, id: string, hasLanded: boolean): Partial<Landing> {
  const left = { started: started.filter((each) => each !== id), changes: withoutTask(changes, id) };
  const change = changes.find(({ task_id }) => task_id === id);
  if (!change || hasLanded || change.commit === change.base) return left;
  const { task_id, member, repository, base, commit } = change;
  return { ...left, saved: withSaved(saved, { task_id, member, repository, base, commit, resumable: true }) };
}

function changesOf({ landing, members }: TeamState, event: TeamEvent): Partial<Landing> | undefined {
  const { branches, started, serving, changes, saved } = landing;
  switch (event.type) {
    case "work.started": {
      const { member, task_id } = event;
      const others = serving.filter((each) => each.member !== member);
      const hasWorktree = members.get(member)?.run?.isolation !== undefined;
      return { started: [...started, task_id], serving: hasWorktree ? [...others, { member, task_id }] : serving };
    }
    case "worktree.freed":
      return { serving: serving.filter(({ member }) => member !== event.member) };
    case "work.saved":
      return { saved: withSaved(saved, bodyOf(event)) };
    case "change.handed_in":
      return {
        changes: [...withoutTask(changes, event.task_id), bodyOf(event)],
        saved: withoutResumable(saved, event.task_id),
      };
    case "task.accepted": {
      const accepted = changes.flatMap((each) => (each.task_id === event.task_id ? each : []));
      const last = accepted.map((change) => ({ ...change, isAccepted: true as const }));
      return { changes: [...withoutTask(changes, event.task_id), ...last] };
    }
    case "change.landed": {
      const { repository, flaky: _flaky, ...entry } = bodyOf(event);
      const advanced = (branch: TeamBranch): TeamBranch =>
        branch.repository === repository ? { ...branch, undelivered: [...branch.undelivered, entry] } : branch;
      return { branches: branches.map(advanced) };
    }
    case "branch.set":
      return { branches: [...branches.filter((each) => each.repository !== event.branch.repository), event.branch] };
    case "task.returned":
      return { started: started.filter((id) => id !== event.task_id) };
    case "task.assigned":
    case "task.released":
    case "task.cancelled":
    case "task.deleted":
      return afterLeaving(landing, event.task_id, false);
    case "task.completed": {
      const author = [...landing.oldHandIns, ...changes].findLast(({ task_id }) => task_id === event.task_id)?.member;
      const marked = serving.map((each) =>
        each.task_id === event.task_id && each.member === author ? { ...each, hasLanded: true as const } : each,
      );
      return { ...afterLeaving(landing, event.task_id, true), serving: marked };
    }
    default:
      return undefined;
  }
}

export function evolveLanding(state: TeamState, event: TeamEvent): void {
  const changes = changesOf(state, event);
  const oldHandIns = evolveOldHandIns(state.landing.oldHandIns, event);
  if (changes || oldHandIns !== state.landing.oldHandIns) state.landing = { ...state.landing, ...changes, oldHandIns };
}
