import type { Member } from "../roster/state.ts";
import type { TeamState } from "../state.ts";
import type { Run, Usage } from "./state.ts";

export type RunStatus = Run["phase"] | "waiting_for_approval" | "rate_limited";

export function supervisorHold({ host }: { host: string }): string {
  return `supervisor.${host}`;
}

export function runStatus(state: TeamState, member: Member, run: Run, isSupervised: boolean): RunStatus {
  if (run.phase === "failed") return "failed";
  if (!isSupervised) return "stopped";
  const isAsking = [...state.requests.values()].some((request) => request.member === member.name);
  return isAsking ? "waiting_for_approval" : run.phase;
}

/** What the roster shows of a launched member. */
export interface RunView extends Usage {
  cli: string;
  cwd: string;
  pid?: number;
  model?: string;
  activity?: string;
  error?: string;
}

export function runView({ cli, cwd, pid, model, activity, error, usage }: Run, status: string): RunView {
  return { cli, cwd, pid: status === "stopped" ? undefined : pid, model, activity, error, ...usage };
}

/** Why mail will not start this launched member, or undefined if it will. */
export function whyNotWoken(_state: TeamState, run: Run, isSupervised: boolean, sender: Member): string | undefined {
  if (run.phase === "failed") return "it has failed; spawn it again";
  return isSupervised || sender.scope === "operator" ? undefined : "it is stopped until an operator resumes the team";
}
