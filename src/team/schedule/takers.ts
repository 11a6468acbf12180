import { type Member, USER } from "../roster/state.ts";
import type { TeamState } from "../state.ts";
import { reviews, type Task } from "../tasks/task.ts";
import { isWorker } from "./state.ts";

/** What the scheduler needs to know of a member, or of a worker that it might launch. */
export interface Taker {
  readonly name: string;
  /** Its kind of CLI, and the preset that the kind extends. */
  readonly kinds: readonly string[];
  readonly takesUnassigned: boolean;
}

export function presetOf({ settings }: TeamState, cli: string): string {
  return settings.clis[cli]?.extends ?? cli;
}

/** A client that joined by itself names its vendor first, as in `claude-code` and `codex-mcp-client`. */
export function vendorOf(state: TeamState, { run, seat }: Member): string | undefined {
  return run ? presetOf(state, run.cli) : seat?.client.split("-")[0];
}

export function takerOf(state: TeamState, member: Member): Taker {
  return {
    name: member.name,
    kinds: [member.run?.cli ?? [], vendorOf(state, member) ?? []].flat(),
    takesUnassigned:
      state.settings.dispatch_mode === "autonomous" || member.scope === "operator" || isWorker(state, member.name),
  };
}

/** Naming an assignee overrules the kind that a task asks for. */
export function isMeantFor({ assignee, cli }: Pick<Task, "assignee" | "cli">, taker: Taker): boolean {
  if (assignee !== null) return assignee === taker.name;
  return taker.takesUnassigned && (cli === undefined || taker.kinds.includes(cli));
}

export function mayTake(task: Task, taker: Taker): boolean {
  return isMeantFor(task, taker) && !reviews(task, taker.name);
}

/** Whether this member's assigned tasks start by themselves. A person's and a worker's always do. */
export function isHandedWork(state: TeamState, member: Member): boolean {
  return (
    state.settings.dispatch_mode === "scheduled" ||
    (member.human && member.name !== USER) ||
    isWorker(state, member.name)
  );
}
