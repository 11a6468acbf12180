import type { TeamEvent } from "../events.ts";
import type { TeamState } from "../state.ts";

export type Workflows = Record<string, never>;

export function initialWorkflows(): Workflows {
  return {};
}

export function evolveWorkflows(_state: TeamState, _event: TeamEvent): void {}
