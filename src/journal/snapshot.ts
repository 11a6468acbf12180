import { deflateSync, inflateSync } from "node:zlib";
import { restoreState, type SavedState, saveState, type TeamState } from "../team/state.ts";
import type { StoredEvent } from "./store.ts";

/** Raise this when the state's shape or any fold changes. Other versions' snapshots are ignored and rebuilt. */
export const SNAPSHOT_VERSION = 6;

export interface Snapshot {
  state: TeamState;
  /** The last event in the state. The snapshot counts only while the store has that event. */
  last: StoredEvent;
  /** Its size before compression, which is what loading it costs. */
  size: number;
}

/** zlib also gives it a checksum, so damage shows as an error and never as a wrong state. */
export function encodeSnapshot(state: TeamState, lastEvent: string): { bytes: Uint8Array; size: number } {
  const json = JSON.stringify({ version: SNAPSHOT_VERSION, state: saveState(state), lastEvent });
  return { bytes: deflateSync(json, { level: 1 }), size: json.length };
}

export function decodeSnapshot(bytes: Uint8Array | undefined): Snapshot | undefined {
  if (!bytes) return undefined;
  try {
    const json = inflateSync(bytes).toString();
    const { version, state, lastEvent } = JSON.parse(json) as { version: number; state: SavedState; lastEvent: string };
    if (version !== SNAPSHOT_VERSION) return undefined;
    return { state: restoreState(state), last: { seq: state.seq, json: lastEvent }, size: json.length };
  } catch {
    // It is only a cache: replay rebuilds it.
    return undefined;
  }
}
