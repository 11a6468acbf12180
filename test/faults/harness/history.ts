import type { TeamEvent } from "../../../src/team/events.ts";

export type Fault = "kill" | "pause" | "cancel";

/** One tool call, as its client saw it. A member's calls follow one another. */
export interface Call {
  member: string;
  tool: string;
  // biome-ignore lint/suspicious/noExplicitAny: whatever the tool takes
  args: Record<string, any>;
  /** What was done to the call or its server, during the call or just after its answer. */
  fault?: Fault;
  /** `unknown` when the server died first, or the client gave up on the call and threw any answer away. */
  outcome: "done" | "refused" | "unknown";
  text: string;
}

export interface ListedTask {
  id: string;
  status: string;
  assignee: string | null;
  revision: number;
}

/** All that a round leaves for the checker, as plain data. */
export interface History {
  members: string[];
  /** Launched members. Each answers a turn with `read msg-N;` for every message in it. */
  teammates: string[];
  calls: Call[];
  supervisorFaults: { kills: number; pauses: number };
  /** The journal at the end. */
  events: TeamEvent[];
  /** The open board as each surviving server showed it at the end. */
  liveBoards: Record<string, string>;
  /** Every task, as a new process reads it: from the snapshot and its tail. */
  tasks: ListedTask[];
  /** Every task, after the events were replayed into a new journal. */
  replayedTasks: ListedTask[];
}
