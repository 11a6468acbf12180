import type { LockOptions, ProcessLock } from "../system/file-locks.ts";
import type { TeamEvent } from "../team/events.ts";
import { Refusal } from "../team/refusal.ts";

export type { LockOptions, ProcessLock };

/** An event as it is stored. A store never looks inside `json`. */
export interface StoredEvent {
  seq: number;
  json: string;
}

/** An event to store, with the subjects that it can be found under. */
export interface Entry extends StoredEvent {
  subjects: readonly string[];
}

export interface Commit {
  /** Events to delete before the entries are added. Only a repair does this. */
  erase?: readonly number[];
  /** Before the entries are added: appends these, then moves all of the team's events to the new team `name`. */
  archive?: { name: string; entries: readonly Entry[] };
  entries: readonly Entry[];
  /** Replaces the team's snapshot. */
  snapshot?: Uint8Array;
}

/** Reads of one team's journal. Events come back as JSON, oldest first. */
export interface Reader {
  after(seq: number, limit: number): Promise<string[]>;
  /** Events under any of these subjects, each once. */
  about(subjects: readonly string[], after?: number, limit?: number): Promise<string[]>;
  /** The last events under one subject, up to event `through`. These come newest first. */
  latest(subject: string, through: number, limit: number): Promise<string[]>;
  count(subject: string, after: number): Promise<number>;
  snapshot(): Promise<Uint8Array | undefined>;
}

/** One team's journal. Opening and reading create nothing; the first commit or lock does. */
export interface Store extends Reader {
  /**
   * Runs `work` while no one else can append, then stores what it returns. Resolves once that is durable and
   * watchers are being woken. If `work` throws, nothing is stored. The caller runs one transaction at a time.
   */
  transact(work: (reader: Reader) => Promise<Commit>): Promise<void>;
  /** Calls back after each commit, and every second or so in case a hint was lost. Returns the way to stop. */
  watch(onHint: () => void): () => void;
  /** Takes the lock, or resolves to undefined if someone has it. */
  tryLock(name: string, options?: LockOptions): Promise<ProcessLock | undefined>;
  held(names: readonly string[]): Promise<Set<string>>;
  /** Removes what a killed holder has left of a temporary lock. A lock that is held stays as it is. */
  discardLock(name: string): Promise<void>;
  /** The names of all teams in the journal that have events, in order. */
  teams(): Promise<string[]>;
  /** Deletes this team. It is for an archive, which nobody writes to. */
  remove(): Promise<void>;
  close(): Promise<void>;
}

export function decode(json: string): TeamEvent {
  try {
    return JSON.parse(json) as TeamEvent;
  } catch {
    throw damaged("A stored event is not JSON.");
  }
}

export function damaged(cause: string): Refusal {
  return new Refusal("JOURNAL_DAMAGED", cause, "Run `crewline repair`, or restore a backup of the journal.");
}
