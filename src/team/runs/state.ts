import type * as z from "zod";
import type { EventOf, TeamEvent } from "../events.ts";
import { type Cursor, isBefore } from "../mail/state.ts";
import { changeMember, type Member, SYSTEM, USER } from "../roster/state.ts";
import type { TeamState } from "../state.ts";
import { isDormantAfter } from "./dormancy.ts";
import type { home, kindChoice, launch, modelChoice, processTree, remote, renewal, trouble, usage } from "./events.ts";
import { limitOnAccount, limitsAfter, type UsageLimit } from "./usage-limits.ts";

export type Usage = z.output<typeof usage>;
export type Launch = z.output<typeof launch>;
export type ModelChoice = z.output<typeof modelChoice>;
export type Remote = z.output<typeof remote>;
export type Trouble = z.output<typeof trouble>;
export type KindChoice = z.output<typeof kindChoice>;
export type Home = z.output<typeof home>;
export type Renewal = z.output<typeof renewal>;
export type Order = EventOf<"run.ordered">["order"];

/** One life of a launched member, from a spawn to its shutdown, across any number of processes. */
export interface Run extends Readonly<Launch> {
  readonly id: number;
  readonly spawnedBy: string;
  /** The folder that it was launched for. With a worktree, `cwd` becomes another. */
  readonly project: string;
  /** Mailed once the CLI is up, so that a failed spawn leaves no mail behind. */
  readonly prompt?: string;
  readonly hasStarted: boolean;
  readonly phase: "starting" | "idle" | "working" | "stopped" | "failed";
  /** When the phase began. */
  readonly since: string;
  /** Set for as long as a process may exist. */
  readonly tree?: z.output<typeof processTree>;
  readonly pid?: number;
  /** Names the login that its CLI last started with. */
  readonly login?: string;
  /** The CLI's own name for the conversation, once there is one to resume. */
  readonly conversation?: string;
  /** Set from the start of a new conversation until the CLI has saved a turn in it. Until then, each begins with a note. */
  readonly renewal?: Renewal;
  /** New conversations since it last completed a turn or claimed a task. */
  readonly renewals?: number;
  /** What it ran as before it was first handed to another kind. */
  readonly spawnedAs?: KindChoice;
  /** Kinds that were tried and did not work, since it last completed a turn or was mailed by an operator. */
  readonly failedKinds?: readonly string[];
  /** Set while the person has its conversation open in a terminal. It marks the processes there. */
  readonly attachment?: z.output<typeof processTree>;
  /** The turn under way, and where the mailbox stood when it began. A `command` has a process for each turn. */
  readonly turn?: { readonly from: Cursor; readonly pid?: number };
  /** The event that last ended a turn or ordered that. The CLI may have dropped the calls that were open before it. */
  readonly epoch: number;
  readonly order?: { readonly kind: Order; readonly by: string };
  readonly activity?: string;
  readonly error?: string;
  readonly trouble?: Trouble;
  /** The event that last asked for another try. */
  readonly lastRetry?: number;
  /** Its last turn failed, and nobody has asked for another try. */
  readonly isHeldBack: boolean;
  /** The lead that spawned it has gone, and nobody has called on it since. */
  readonly isDormant?: true;
  /** Since its last completed turn. */
  readonly crashes: number;
  /** Turns since a task last moved. */
  readonly fruitlessTurns: number;
  /** The tasks that it was last woken for, newest first, and when. */
  readonly offers: { readonly tasks: readonly string[]; readonly seq: number };
  /** Including what earlier runs of the same name have used. */
  readonly usage: Usage;
  /** The size of its conversation at its last step, if the CLI has said. */
  readonly contextTokens?: number;
}

export type Launched = Member & { readonly run: Run };

/** What all launched members share. */
export interface Runtime {
  readonly usage: Usage;
  /** From a stop until the next work. */
  readonly isStopped: boolean;
  /** When a task last moved. */
  readonly progress: number;
  readonly home?: Home;
  /** The usage limits that have not been reset. */
  readonly limits?: readonly UsageLimit[];
}

export const NO_USAGE: Usage = { input_tokens: 0, output_tokens: 0, cost_usd: 0 };
const OTHER_WORK: TeamEvent["type"][] = ["run.requested", "request.decided", "team.resumed"];
const OFFERS_REMEMBERED = 16;
const NO_ATTEMPTS = { renewals: undefined, failedKinds: undefined };

export function initialRuntime(): Runtime {
  return { usage: NO_USAGE, isStopped: false, progress: 0 };
}

export function addUsage(a: Usage, b: Usage): Usage {
  return {
    input_tokens: a.input_tokens + b.input_tokens,
    output_tokens: a.output_tokens + b.output_tokens,
    cost_usd: a.cost_usd + b.cost_usd,
  };
}

export function isLaunched(member: Member | undefined): member is Launched {
  return member?.run !== undefined && !member.left;
}

export function launchedMembers(state: TeamState): Launched[] {
  return [...state.members.values()].filter(isLaunched);
}

function newRun({ run: id, launch, prompt, actor, time }: EventOf<"run.requested">, usage = NO_USAGE): Run {
  const origin = { id, spawnedBy: actor, project: launch.cwd, prompt, hasStarted: false, since: time, epoch: id };
  const counts = { crashes: 0, fruitlessTurns: 0, offers: { tasks: [], seq: 0 }, usage };
  return { ...launch, ...origin, ...counts, phase: "starting", isHeldBack: false };
}

function afterTurn({ run, mailbox }: Launched, event: EventOf<"turn.ended">): Partial<Run> {
  const { seq, time, usage, outcome, context_tokens } = event;
  // The mail of a turn that the CLI did not save has been marked unread again.
  const isSaved = run.turn !== undefined && isBefore(run.turn.from, mailbox.delivered);
  return {
    phase: "idle",
    since: time,
    turn: undefined,
    epoch: seq,
    activity: undefined,
    order: run.order?.kind === "interrupt" ? undefined : run.order,
    usage: addUsage(run.usage, usage),
    contextTokens: context_tokens ?? run.contextTokens,
    isHeldBack: outcome === "failed",
    ...(outcome !== "failed" && { trouble: undefined }),
    ...((outcome === "completed" || isSaved) && { renewal: undefined }),
    ...(outcome === "completed" && { ...NO_ATTEMPTS, crashes: 0, fruitlessTurns: run.fruitlessTurns + 1 }),
  };
}

function afterRenewal(state: TeamState, run: Run, { reason, to }: EventOf<"run.renewed">): Partial<Run> {
  const conversation = { conversation: undefined, fork: undefined, contextTokens: undefined };
  const renewed = { ...conversation, renewal: reason, renewals: (run.renewals ?? 0) + 1 };
  const ready = { ...renewed, trouble: undefined, isHeldBack: false };
  if (!to) return ready;
  const { cli, model, effort, endpoint, spawnedAs = { cli, model, effort, endpoint }, failedKinds = [] } = run;
  const next = { cli: to.cli, model: to.model, effort: to.effort, endpoint: to.endpoint };
  // The two kinds must not swap for ever. A limit keeps the old one out while it lasts, and otherwise this list does.
  return {
    ...ready,
    ...next,
    spawnedAs,
    failedKinds: limitOnAccount(state, run) ? failedKinds : [...failedKinds, cli],
  };
}

/** Lets a member whose last turn failed take another. */
function anotherTry({ trouble }: Run): Partial<Run> {
  // A lost login or a rate limit is a state that lasts. Any other failure is news each time.
  const isLasting = trouble?.kind === "login" || trouble?.kind === "rate_limit";
  return { ...NO_ATTEMPTS, isHeldBack: false, trouble: isLasting ? trouble : undefined };
}

function changesOf(state: TeamState, member: Launched, event: TeamEvent): Partial<Run> {
  const { run, mailbox } = member;
  const { seq, time: since } = event;
  const gone = { since, tree: undefined, pid: undefined };
  switch (event.type) {
    case "run.launching":
      return { phase: "starting", since, tree: event.tree, error: undefined };
    case "run.started":
      if (run.turn) return { turn: { ...run.turn, pid: event.pid } };
      return {
        phase: "idle",
        since,
        pid: event.pid,
        cwd: event.cwd,
        login: event.login,
        prompt: undefined,
        hasStarted: true,
      };
    case "run.stopped":
      return { ...gone, phase: "stopped", error: event.error, crashes: run.crashes + (event.error ? 1 : 0) };
    case "run.failed":
      return { ...gone, phase: "failed", error: event.error, prompt: undefined };
    case "run.ordered":
      return { order: { kind: event.order, by: event.actor }, epoch: seq };
    case "run.model_set":
      return { model: event.choice.model, effort: event.choice.effort, endpoint: event.choice.endpoint };
    case "run.troubled":
      return { trouble: event.trouble, isHeldBack: event.trouble !== undefined && !run.turn };
    case "run.retried":
      return { isHeldBack: false, lastRetry: seq };
    case "run.offered":
      return { offers: { tasks: [event.task_id, ...run.offers.tasks].slice(0, OFFERS_REMEMBERED), seq } };
    case "run.moved":
      return { host: event.host, project: event.project, cwd: event.cwd };
    case "run.renewed":
      return afterRenewal(state, run, event);
    case "run.fallback_failed":
      return { failedKinds: [...(run.failedKinds ?? []), event.cli] };
    case "run.attached":
      return { attachment: event.tree };
    case "run.detached":
      // The person may have mended its trouble in the terminal, as with /login or /compact.
      return { ...anotherTry(run), attachment: undefined, since, usage: addUsage(run.usage, event.usage ?? NO_USAGE) };
    case "turn.started":
      return { phase: "working", since, turn: { from: mailbox.delivered }, conversation: event.conversation };
    case "turn.activity":
      return { activity: event.activity, contextTokens: event.context_tokens ?? run.contextTokens };
    case "turn.ended":
      return afterTurn(member, event);
    default:
      return {};
  }
}

function changeRun(state: TeamState, name: string, changes: Partial<Run>): void {
  changeMember(state, name, ({ run }) => ({ run: run && { ...run, ...changes } }));
}

/** Whether the actor is neither Crewline nor a launched teammate. Only such an actor ends a stop or a pause. */
function isFromOutside(state: TeamState, { actor }: TeamEvent): boolean {
  return actor !== SYSTEM && !state.members.get(actor)?.run;
}

function noteProgress(state: TeamState, event: TeamEvent): void {
  state.runtime = { ...state.runtime, progress: event.seq };
  for (const member of state.members.values()) {
    if (member.run?.fruitlessTurns) changeRun(state, member.name, { fruitlessTurns: 0 });
  }
  // A member that takes a task has not turned down its offers, and its earlier full contexts were another task's.
  if (event.type === "task.claimed" && state.members.get(event.assignee)?.run) {
    changeRun(state, event.assignee, { offers: { tasks: [], seq: 0 }, renewals: undefined });
  }
}

function noteMessage(state: TeamState, event: EventOf<"message.sent">): void {
  for (const name of event.to) {
    const run = state.members.get(name)?.run;
    if (run) changeRun(state, name, { ...anotherTry(run), ...(event.actor === USER && { fruitlessTurns: 0 }) });
  }
}

function noteDormancy(state: TeamState, event: TeamEvent): void {
  for (const { name, run } of state.members.values()) {
    if (!run) continue;
    const isDormant = isDormantAfter(state, name, run, event) || undefined;
    if (isDormant !== run.isDormant) changeRun(state, name, { isDormant });
  }
}

/** The runs that an event is about, or that it brings an operator's mail to. */
function runsConcerned(state: TeamState, event: TeamEvent): Run[] {
  const runOf = (name: string): Run | [] => state.members.get(name)?.run ?? [];
  if ("run" in event) return [event.member].flatMap(runOf).filter(({ id }) => id === event.run);
  return event.type === "message.sent" && !event.quiet && isFromOutside(state, event) ? event.to.flatMap(runOf) : [];
}

function noteLimits(state: TeamState, event: TeamEvent): void {
  if (!state.runtime.limits?.length && event.type !== "run.troubled") return;
  const limited = launchedMembers(state).filter(({ run }) => limitOnAccount(state, run));
  state.runtime = { ...state.runtime, limits: limitsAfter(state, event, runsConcerned(state, event)) };
  for (const { name, run } of limited) {
    if (run.trouble?.kind === "rate_limit" && !limitOnAccount(state, run))
      changeRun(state, name, { isHeldBack: false });
  }
}

export function evolveRuns(state: TeamState, event: TeamEvent): void {
  noteLimits(state, event);
  noteDormancy(state, event);
  if (event.type === "team.located") state.runtime = { ...state.runtime, home: event.home };
  const isTask = event.type.startsWith("task.");
  const isMessage = event.type === "message.sent" && !event.quiet;
  const isWork = isTask || isMessage || OTHER_WORK.includes(event.type);
  if (event.type === "team.stopped") state.runtime = { ...state.runtime, isStopped: true };
  if (state.runtime.isStopped && isWork && isFromOutside(state, event)) {
    state.runtime = { ...state.runtime, isStopped: false };
  }
  if (isTask) noteProgress(state, event);
  if (isMessage && isFromOutside(state, event)) noteMessage(state, event);
  if (!("run" in event)) return;
  if ("usage" in event && event.usage) {
    state.runtime = { ...state.runtime, usage: addUsage(state.runtime.usage, event.usage) };
  }
  const member = state.members.get(event.member);
  if (event.type === "run.requested")
    changeMember(state, event.member, ({ pastUsage }) => ({ run: newRun(event, pastUsage) }));
  else if (isLaunched(member) && member.run.id === event.run)
    changeRun(state, member.name, changesOf(state, member, event));
}
