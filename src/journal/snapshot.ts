import { deflateSync, inflateSync } from "node:zlib";
import { restoreState, type SavedState, saveState, type TeamState } from "../team/state.ts";

/** Raise this when the state's shape or any fold changes. Other versions' snapshots are ignored and rebuilt. */
const SNAPSHOT_VERSION = 5;

export interface Snapshot {
  state: TeamState;
  /** Its size before compression, which is what loading it costs. */
  size: number;
}

/** zlib also gives it a checksum, so damage shows as an error and never as a wrong state. */
export function encodeSnapshot(state: TeamState): { bytes: Uint8Array; size: number } {
  const json = JSON.stringify({ version: SNAPSHOT_VERSION, state: saveState(state) });
  return { bytes: deflateSync(json, { level: 1 }), size: json.length };
}

export function decodeSnapshot(bytes: Uint8Array | undefined): Snapshot | undefined {
  if (!bytes) return undefined;
  try {
    const json = inflateSync(bytes).toString();
    const { version, state } = JSON.parse(json) as { version: number; state: SavedState };
    return version === SNAPSHOT_VERSION ? { state: restoreState(state), size: json.length } : undefined;
  } catch {
    // It is only a cache: replay rebuilds it.
    return undefined;
  }
}
