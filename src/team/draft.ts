import type { EventBody, EventStamp, TeamEvent } from "./events.ts";
import { type Catalogue, catalogueFor } from "./language/index.ts";
import { evolve, type TeamState } from "./state.ts";

/** Stored events by subject, oldest first. */
export type Recalled = ReadonlyMap<string, readonly TeamEvent[]>;

/** Thrown when a rule needs history that is not loaded. The journal loads it and runs the rule again. */
export class NotRecalled {
  readonly subjects: readonly string[];

  constructor(subjects: readonly string[]) {
    this.subjects = subjects;
  }
}

/** All that a rule may look at: the state, the time it is given, and history by subject. */
export class View {
  readonly state: TeamState;
  readonly now: number;
  readonly #recalled: Recalled;

  constructor(state: TeamState, now: number, recalled: Recalled) {
    this.state = state;
    this.now = now;
    this.#recalled = recalled;
  }

  get words(): Catalogue {
    return catalogueFor(this.state.settings.language);
  }

  /** Loads several subjects in one go. Call it before emitting: if the rule must run again after that, the state is reloaded. */
  recall(subjects: readonly string[]): void {
    const missing = subjects.filter((subject) => !this.#recalled.has(subject));
    if (missing.length > 0) throw new NotRecalled(missing);
  }

  history(subject: string): readonly TeamEvent[] {
    this.recall([subject]);
    // A read takes no lock, so history can be newer than the state.
    return this.#recalled.get(subject)?.filter(({ seq }) => seq <= this.state.seq) ?? [];
  }
}

/** One transaction in the making. Each emitted event shows in `state` at once; all are stored, or none. */
export class Draft extends View {
  readonly actor: string;
  readonly events: TeamEvent[] = [];
  readonly #time: string;

  constructor(state: TeamState, now: number, recalled: Recalled, actor: string) {
    super(state, now, recalled);
    this.actor = actor;
    this.#time = new Date(now).toISOString();
  }

  emit<Body extends EventBody>(body: Body, actor = this.actor): EventStamp & Body {
    const event = { seq: this.state.seq + 1, time: this.#time, actor, ...body };
    this.events.push(event);
    evolve(this.state, event);
    return event;
  }
}
