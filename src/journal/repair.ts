import type { EventOf, TeamEvent } from "../team/events.ts";
import { messageOf } from "../team/refusal.ts";
import { SYSTEM } from "../team/roster/state.ts";
import { evolve, initialState } from "../team/state.ts";
import { entryOf, isStored } from "./replica.ts";
import { encodeSnapshot } from "./snapshot.ts";
import type { Reader, Store } from "./store.ts";

const PAGE = 1_000;

export type LostEvent = EventOf<"event.lost">;

function parseEvent(json: string): TeamEvent | undefined {
  try {
    const event = JSON.parse(json);
    return Number.isInteger(event.seq) && typeof event.type === "string" ? event : undefined;
  } catch {
    return undefined;
  }
}

/** A team's history with `event.lost` in place of each event that is missing, unreadable or built on a lost one. */
export class Salvage {
  readonly events: TeamEvent[] = [];
  readonly lost: LostEvent[] = [];
  state = initialState();

  /** Reads the events that it has not read yet. */
  async read(reader: Reader): Promise<this> {
    for (;;) {
      const page = await reader.after(this.events.length, PAGE);
      if (page.length === 0) return this;
      for (const json of page) await this.#take(reader, json);
    }
  }

  async #take(reader: Reader, json: string): Promise<void> {
    const event = parseEvent(json);
    const next = this.events.length + 1;
    // The number in a damaged event may be wrong too, so a jump is checked against the store.
    const isInPlace =
      event && (event.seq === next || (event.seq > next && (await isStored(reader, { seq: event.seq, json }))));
    if (!isInPlace) return this.#lose("it could not be read", json);
    while (this.events.length + 1 < event.seq) this.#lose("it was missing");
    try {
      evolve(this.state, event);
      this.events.push(event);
    } catch (error) {
      // The event may have changed part of the state before it failed.
      this.state = initialState();
      for (const earlier of this.events) evolve(this.state, earlier);
      this.#lose(`this ${event.type} could not be applied: ${messageOf(error)}`, json);
    }
  }

  #lose(cause: string, original?: string): void {
    const time = this.events.at(-1)?.time ?? new Date().toISOString();
    const event: LostEvent = { seq: this.events.length + 1, time, actor: SYSTEM, type: "event.lost", cause, original };
    evolve(this.state, event);
    this.events.push(event);
    this.lost.push(event);
  }
}

/** Stores a team's salvaged history in place of the damaged one. Resolves to what was lost; a whole team is left alone. */
export async function repairTeam(store: Store, actor: string): Promise<LostEvent[]> {
  // The long read comes before the transaction, which other writers wait for.
  const salvage = await new Salvage().read(store);
  await store.transact(async (reader) => {
    const { events, lost, state } = await salvage.read(reader);
    if (lost.length === 0) return { entries: [] };
    const [seq, time] = [events.length + 1, new Date().toISOString()];
    const repaired = entryOf({ seq, time, actor, type: "journal.repaired", lost: lost.length });
    return {
      erase: lost.map(({ seq }) => seq),
      entries: [...lost.map(entryOf), repaired],
      snapshot: encodeSnapshot({ ...state, seq }, repaired.json).bytes,
    };
  });
  return salvage.lost;
}
