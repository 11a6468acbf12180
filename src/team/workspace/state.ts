import type { TeamEvent } from "../events.ts";
import type { TeamState } from "../state.ts";

export type Workspace = Record<string, never>;

export function initialWorkspace(): Workspace {
  return {};
}

export function evolveWorkspace(_state: TeamState, _event: TeamEvent): void {}
