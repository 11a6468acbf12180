import type * as z from "zod";
import type { TeamEvent } from "../events.ts";
import { changeMember } from "../roster/state.ts";
import type { TeamState } from "../state.ts";
import type { launch, usage } from "./events.ts";

export type Usage = z.output<typeof usage>;
export type Launch = z.output<typeof launch>;

/** One life of a launched member, from a spawn to its shutdown, across any number of processes. */
export interface Run extends Readonly<Launch> {
  readonly id: number;
  readonly phase: "starting" | "idle" | "working" | "stopped" | "failed";
  /** When the phase began. */
  readonly since: string;
  readonly pid?: number;
  readonly activity?: string;
  readonly error?: string;
  readonly usage: Usage;
}

/** What all launched members share. */
export interface Runtime {
  readonly usage: Usage;
}

const NO_USAGE: Usage = { input_tokens: 0, output_tokens: 0, cost_usd: 0 };

export function initialRuntime(): Runtime {
  return { usage: NO_USAGE };
}

export function addUsage(a: Usage, b: Usage): Usage {
  return {
    input_tokens: a.input_tokens + b.input_tokens,
    output_tokens: a.output_tokens + b.output_tokens,
    cost_usd: a.cost_usd + b.cost_usd,
  };
}

function changesOf(run: Run, event: TeamEvent): Partial<Run> {
  const since = event.time;
  switch (event.type) {
    case "run.started":
      return { phase: "idle", since, pid: event.pid, cwd: event.cwd };
    case "run.stopped":
      return { phase: "stopped", since, pid: undefined, activity: undefined };
    case "run.failed":
      return { phase: "failed", since, pid: undefined, activity: undefined, error: event.error };
    case "turn.started":
      return { phase: "working", since };
    case "turn.activity":
      return { activity: event.activity };
    case "turn.ended":
      return { phase: "idle", since, activity: undefined, usage: addUsage(run.usage, event.usage) };
    default:
      return {};
  }
}

export function evolveRuns(state: TeamState, event: TeamEvent): void {
  if (!("run" in event)) return;
  if (event.type === "turn.ended") state.runtime = { usage: addUsage(state.runtime.usage, event.usage) };
  changeMember(state, event.member, ({ run }) => {
    if (event.type === "run.requested") {
      return { run: { ...event.launch, id: event.run, phase: "starting", since: event.time, usage: NO_USAGE } };
    }
    return run?.id === event.run ? { run: { ...run, ...changesOf(run, event) } } : {};
  });
}
