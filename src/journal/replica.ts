import type { TeamEvent } from "../team/events.ts";
import { messageOf } from "../team/refusal.ts";
import { evolve, initialState, type TeamState } from "../team/state.ts";
import { subjectsOf } from "../team/subjects.ts";
import { decodeSnapshot, encodeSnapshot } from "./snapshot.ts";
import { type Commit, damaged, type Entry, type Reader, type StoredEvent } from "./store.ts";

const PAGE = 1_000;
/** A new snapshot is due once the events since the last are as large as it, and this large. That keeps writes O(1). */
const MIN_TAIL = 64_000;

export async function isStored(reader: Reader, { seq, json }: StoredEvent): Promise<boolean> {
  return (await reader.after(seq - 1, 1))[0] === json;
}

export function entryOf(event: TeamEvent): Entry {
  return { seq: event.seq, json: JSON.stringify(event), subjects: subjectsOf(event) };
}

/** This process's copy of a team's state. */
export class Replica {
  state: TeamState = initialState();
  /** The last event that is known to have been stored. A failover or a restored backup can take it away. */
  #last: StoredEvent | undefined;
  #rewound = new AbortController();
  #snapshotSize = 0;
  #tailSize = 0;

  /** Fires if events that this replica has seen so far turn out to be gone. */
  get rewound(): AbortSignal {
    return this.#rewound.signal;
  }

  /** Drops the state, because it holds events that are not in the store. The next `catchUp` loads it again. */
  reset(): void {
    this.state = initialState();
    this.#snapshotSize = 0;
    this.#tailSize = 0;
  }

  async catchUp(reader: Reader): Promise<void> {
    if (this.state.seq > 0) {
      // Reading the last event again proves that the store still has the history that the state was made from.
      const [last, ...added] = await reader.after(this.state.seq - 1, PAGE);
      const mayGoOn = last === this.#last?.json && added.length < PAGE - 1;
      // A repair changes earlier events.
      if (mayGoOn && added.every((json) => this.#fold(json).type !== "journal.repaired")) return;
      this.reset();
    }
    await this.#load(reader);
  }

  /** Turns events that are already in the state into a commit, with a snapshot when one is due. */
  commitOf(events: readonly TeamEvent[]): Commit {
    const entries = events.map(entryOf);
    const last = entries.at(-1);
    for (const { json } of entries) this.#tailSize += json.length;
    if (!last || this.#tailSize < Math.max(MIN_TAIL, this.#snapshotSize)) return { entries };
    const { bytes, size } = encodeSnapshot(this.state, last.json);
    this.#snapshotSize = size;
    this.#tailSize = 0;
    return { entries, snapshot: bytes };
  }

  /** Call once the store has taken the commit. */
  markStored({ entries }: Commit): void {
    this.#last = entries.at(-1) ?? this.#last;
  }

  async #load(reader: Reader): Promise<void> {
    if (this.#last && !(await isStored(reader, this.#last))) {
      const rewound = this.#rewound;
      this.#rewound = new AbortController();
      this.#last = undefined;
      rewound.abort();
    }
    const snapshot = decodeSnapshot(await reader.snapshot());
    if (snapshot && (await isStored(reader, snapshot.last))) {
      this.state = snapshot.state;
      this.#last = snapshot.last;
      this.#snapshotSize = snapshot.size;
    }
    try {
      for (let isFull = true; isFull; ) {
        const page = await reader.after(this.state.seq, PAGE);
        for (const json of page) this.#fold(json);
        isFull = page.length === PAGE;
      }
    } catch (error) {
      this.reset();
      throw error;
    }
  }

  #fold(json: string): TeamEvent {
    const seq = this.state.seq + 1;
    try {
      const event = JSON.parse(json) as TeamEvent;
      if (event.seq !== seq) throw new Error("it is missing");
      evolve(this.state, event);
      this.#last = { seq, json };
      this.#tailSize += json.length;
      return event;
    } catch (error) {
      this.reset();
      throw damaged(
        `Event ${seq} cannot be read: ${error instanceof SyntaxError ? "it is not JSON" : messageOf(error)}.`,
      );
    }
  }
}
