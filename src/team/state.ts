import type { TeamEvent } from "./events.ts";
import { evolveLanding, initialLanding, type Landing } from "./landing/state.ts";
import { evolveMail } from "./mail/state.ts";
import { evolveRequests, type Request } from "./requests/state.ts";
import { evolveRoster, initialMembers, type Member } from "./roster/state.ts";
import { evolveRuns, initialRuntime, type Runtime } from "./runs/state.ts";
import { evolveSchedule, initialSchedule, type Schedule } from "./schedule/state.ts";
import { DEFAULT_SETTINGS, type Settings } from "./settings.ts";
import { evolveStalls, initialStalls, type StallState } from "./stalls/state.ts";
import { Board, type SavedBoard } from "./tasks/board.ts";
import { evolveWorkflows, initialWorkflows, type Workflows } from "./workflows/state.ts";
import { evolveWorkspace, initialWorkspace, type Workspace } from "./workspace/state.ts";

/**
 * What the rules need on every call. Message bodies and finished tasks are not here, so it does not grow with history.
 * `evolve` changes the collections in place but replaces the records in them, so a record once read never changes.
 */
export interface TeamState {
  seq: number;
  settings: Settings;
  members: Map<string, Member>;
  board: Board;
  requests: Map<string, Request>;
  runtime: Runtime;
  schedule: Schedule;
  stalls: StallState;
  landing: Landing;
  workspace: Workspace;
  workflows: Workflows;
  /** When the job ended, and the name of its archive. */
  finished?: { archive: string; time: string };
}

export function initialState(): TeamState {
  return {
    seq: 0,
    settings: DEFAULT_SETTINGS,
    members: initialMembers(),
    board: new Board(),
    requests: new Map(),
    runtime: initialRuntime(),
    schedule: initialSchedule(),
    stalls: initialStalls(),
    landing: initialLanding(),
    workspace: initialWorkspace(),
    workflows: initialWorkflows(),
  };
}

export function evolve(state: TeamState, event: TeamEvent): void {
  evolveRoster(state, event);
  evolveMail(state, event);
  state.board.evolve(event);
  evolveRequests(state, event);
  evolveLanding(state, event);
  evolveRuns(state, event);
  evolveSchedule(state, event);
  evolveStalls(state, event);
  evolveWorkspace(state, event);
  evolveWorkflows(state, event);
  if (event.type === "team.finished") state.finished = { archive: event.archive, time: event.time };
  state.seq = event.seq;
}

/** The state as plain JSON. */
export interface SavedState extends Omit<TeamState, "members" | "board" | "requests"> {
  members: Member[];
  board: SavedBoard;
  requests: Request[];
}

export function saveState(state: TeamState): SavedState {
  const { members, board, requests } = state;
  return { ...state, members: [...members.values()], board: board.save(), requests: [...requests.values()] };
}

export function restoreState(saved: SavedState): TeamState {
  return {
    ...saved,
    members: new Map(saved.members.map((member) => [member.name, member])),
    board: new Board(saved.board),
    requests: new Map(saved.requests.map((request) => [request.id, request])),
  };
}
