import type { TeamEvent } from "../events.ts";
import type { TeamState } from "../state.ts";

export type Watch = Record<string, never>;

export function initialWatch(): Watch {
  return {};
}

export function evolveWatch(_state: TeamState, _event: TeamEvent): void {}
