import type { TeamEvent } from "../team/events.ts";
import { messageOf, Refusal } from "../team/refusal.ts";
import { evolve, initialState, type TeamState } from "../team/state.ts";
import { subjectsOf } from "../team/subjects.ts";
import { decodeSnapshot, encodeSnapshot } from "./snapshot.ts";
import { type Commit, damaged, decode, type Reader } from "./store.ts";

const PAGE = 1_000;
/** The least JSON between snapshots. Beyond that the tail may grow as large as the snapshot, so writes stay O(1). */
const MIN_TAIL = 64_000;

/** This process's copy of a team's state, and the bookkeeping that keeps catching up cheap. */
export class Replica {
  state: TeamState = initialState();
  #snapshotSize = 0;
  #tailSize = 0;

  /** Forgets everything, because the state holds events that were not stored. */
  reset(): void {
    this.state = initialState();
    this.#snapshotSize = 0;
    this.#tailSize = 0;
  }

  async catchUp(reader: Reader): Promise<void> {
    if (this.state.seq === 0) await this.#skipToSnapshot(reader);
    for (let pages = 0; ; pages++) {
      const page = await reader.after(this.state.seq, PAGE);
      for (const json of page) this.#fold(json);
      if (page.length < PAGE) return;
      if (pages === 0) await this.#skipToSnapshot(reader);
    }
  }

  /** Turns events that are already in the state into a commit, with a snapshot when one is due. */
  commitOf(events: readonly TeamEvent[]): Commit {
    const entries = events.map((event) => ({
      seq: event.seq,
      json: JSON.stringify(event),
      subjects: subjectsOf(event),
    }));
    for (const { json } of entries) this.#tailSize += json.length;
    if (entries.length === 0 || this.#tailSize < Math.max(MIN_TAIL, this.#snapshotSize)) return { entries };
    const { bytes, size } = encodeSnapshot(this.state);
    this.#snapshotSize = size;
    this.#tailSize = 0;
    return { entries, snapshot: bytes };
  }

  async #skipToSnapshot(reader: Reader): Promise<void> {
    const snapshot = decodeSnapshot(await reader.snapshot());
    if (!snapshot || snapshot.state.seq <= this.state.seq) return;
    this.state = snapshot.state;
    this.#snapshotSize = snapshot.size;
    this.#tailSize = 0;
  }

  #fold(json: string): void {
    const seq = this.state.seq + 1;
    try {
      const event = decode(json);
      if (event.seq !== seq) throw new Error("it is missing");
      evolve(this.state, event);
      this.#tailSize += json.length;
    } catch (error) {
      this.reset();
      throw error instanceof Refusal ? error : damaged(`Event ${seq} cannot be read: ${messageOf(error)}.`);
    }
  }
}
