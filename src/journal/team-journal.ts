import pLimit from "p-limit";
import { Draft, NotRecalled, type Recalled, View } from "../team/draft.ts";
import type { EventBody, TeamEvent } from "../team/events.ts";
import { requireLive, settingEvents } from "../team/job/rules.ts";
import { Refusal } from "../team/refusal.ts";
import { SYSTEM } from "../team/roster/state.ts";
import { settle } from "../team/settle.ts";
import { initialState } from "../team/state.ts";
import { subjectsOf } from "../team/subjects.ts";
import { type Backend, backendOf } from "./backend.ts";
import { checkTeamName, DEFAULT_TEAM } from "./location.ts";
import { entryOf, Replica } from "./replica.ts";
import { type Commit, damaged, decode, type Reader, type Store } from "./store.ts";

/** An event can hold a whole message or file. Reads start small, and grow only while they stay under this much JSON. */
const BATCH = { least: 16, most: 500, characters: 1_000_000 };
const NOTHING_RECALLED: Recalled = new Map();

async function recall(reader: Reader, subjects: readonly string[]): Promise<Recalled> {
  const recalled = new Map<string, TeamEvent[]>(subjects.map((subject) => [subject, []]));
  for (const event of (await reader.about([...recalled.keys()])).map(decode)) {
    for (const subject of subjectsOf(event)) recalled.get(subject)?.push(event);
  }
  return recalled;
}

/** A new team that has had only these events. */
function startedWith(events: readonly EventBody[]): Draft {
  const draft = new Draft(initialState(), Date.now(), NOTHING_RECALLED, SYSTEM);
  for (const event of events) draft.emit(event);
  return draft;
}

interface Decision<T> {
  result: T;
  events: TeamEvent[];
}

/** One team in one journal: runs pure rules against its current state and stores what they decide. */
export class TeamJournal {
  /** A path or URL. It may hold a password: show `backend.address` instead. */
  readonly journal: string;
  readonly backend: Backend;
  readonly name: string;
  readonly store: Store;
  readonly #replica = new Replica();
  /** One call at a time touches the state, so that none sees events that are not yet durable. */
  readonly #inTurn = pLimit(1);
  /** The team whose settings this one starts with. */
  readonly #parent: string | undefined;
  /** What the first write begins with. */
  #inherited: EventBody[] = [];

  private constructor(journal: string, backend: Backend, name: string, store: Store, parent: string | undefined) {
    this.#parent = parent === name ? undefined : parent;
    this.journal = journal;
    this.backend = backend;
    this.name = name;
    this.store = store;
  }

  /** A shared journal's teams may be other projects', so there a new team gets settings only from a named `parent`. */
  static async open(journal: string, name: string, parent?: string): Promise<TeamJournal> {
    checkTeamName(name);
    const backend = backendOf(journal);
    return new TeamJournal(
      journal,
      backend,
      name,
      await backend.open(name),
      parent ?? (backend.isShared ? undefined : DEFAULT_TEAM),
    );
  }

  /** Opens another team of the same journal for as long as `use` takes. */
  async visit<T>(name: string, use: (team: TeamJournal) => Promise<T>): Promise<T> {
    const team = await TeamJournal.open(this.journal, name, name);
    return use(team).finally(() => team.close());
  }

  /**
   * Fires if events that this process has seen so far turn out to be gone, after a failover or a restored backup.
   * The state is then loaded again, but event numbers kept from before may now mean other events.
   */
  get rewound(): AbortSignal {
    return this.#replica.rewound;
  }

  /** Looks at the team as it is now. Take what you need inside `look`: the state moves on afterwards. */
  read<T>(look: (view: View) => T): Promise<T> {
    return this.#look(look, true);
  }

  /** Like `read`, but without asking the store: the state is as of this process's last call. */
  peek<T>(look: (view: View) => T): Promise<T> {
    const { state } = this.#replica;
    if (this.#inTurn.activeCount > 0 || state.seq === 0) return this.#look(look, false);
    // Each call peeks several times, and nearly always with nothing to wait for.
    try {
      return Promise.resolve(look(new View(state, Date.now(), NOTHING_RECALLED)));
    } catch (error) {
      return error instanceof NotRecalled ? this.#look(look, false) : Promise.reject(error);
    }
  }

  /** Checks and appends in one transaction. `decide` may run more than once, so it must have no other effect. */
  write<T>(actor: string, decide: (draft: Draft) => T): Promise<T> {
    const replica = this.#replica;
    const rule = (recalled: Recalled): Decision<T> => this.#decide(recalled, actor, decide);
    return this.#inTurn(async () => {
      // Loading happens before the lock is taken, and a refusal in a new team creates no journal.
      if (replica.state.seq === 0) await this.#load();
      if (replica.state.seq === 0) await this.#apply(this.store, false, rule).finally(() => replica.reset());
      let decision: Decision<T> | undefined;
      let commit: Commit | undefined;
      try {
        await this.store.transact(async (reader) => {
          if (decision) replica.reset();
          decision = await this.#apply(reader, true, rule);
          commit = replica.commitOf(decision.events);
          return commit;
        });
      } catch (error) {
        if (decision) replica.reset();
        throw error;
      }
      if (!decision || !commit) throw new Error("The store did not run the transaction");
      replica.markStored(commit);
      return decision.result;
    });
  }

  /**
   * In one transaction: runs `close` as a last write, moves all events to the new team `name`, and starts this team
   * again with the events that `close` returns. Other processes see that as a journal that was set back.
   */
  archive(actor: string, name: string, close: (draft: Draft) => EventBody[]): Promise<void> {
    const replica = this.#replica;
    const work = async (reader: Reader): Promise<Commit> => {
      try {
        await replica.catchUp(reader);
        const last = new Draft(replica.state, Date.now(), NOTHING_RECALLED, actor);
        const { events } = startedWith(close(last));
        return { archive: { name, entries: last.events.map(entryOf) }, entries: events.map(entryOf) };
      } finally {
        replica.reset();
      }
    };
    return this.#inTurn(() => this.store.transact(work));
  }

  /** Asks `check` now and after each change, until it answers. Resolves to undefined if `signal` fires first. */
  async until<T>(check: () => Promise<T | undefined>, signal?: AbortSignal): Promise<T | undefined> {
    let wake = (): void => {};
    const onHint = (): void => wake();
    // Watching starts before the first check, or a commit between the two would be missed.
    const stopWatching = this.store.watch(onHint);
    signal?.addEventListener("abort", onHint);
    try {
      for (;;) {
        const hint = new Promise<void>((resolve) => {
          wake = resolve;
        });
        const answer = await check();
        if (answer !== undefined || signal?.aborted) return answer;
        await hint;
        if (signal?.aborted) return undefined;
      }
    } finally {
      stopWatching();
      signal?.removeEventListener("abort", onHint);
    }
  }

  /** The events after `seq`, in batches: those stored so far, then with `follow` new ones until `signal` fires. */
  async *events(
    seq: number,
    options: { follow?: boolean; signal?: AbortSignal; batch?: number } = {},
  ): AsyncGenerator<TeamEvent[]> {
    let position = seq;
    let last: string | undefined;
    let limit = options.batch ?? BATCH.least;
    const next = async (): Promise<TeamEvent[] | undefined> => {
      const page = await this.store.after(last ? position - 1 : position, limit);
      const isLight = page.reduce((sum, json) => sum + json.length, 0) < BATCH.characters / 4;
      limit = options.batch ?? (isLight ? Math.min(limit * 4, BATCH.most) : BATCH.least);
      if (last && page.shift() !== last) {
        const cause = `Event ${position} is no longer in the journal, which was finished, or set back by a failover or a restore.`;
        throw new Refusal("JOURNAL_REWOUND", cause, "Read the events again from the start.");
      }
      last = page.at(-1) ?? last;
      return page.length > 0 ? page.map(decode) : undefined;
    };
    while (!options.signal?.aborted) {
      const batch = await (options.follow ? this.until(next, options.signal) : next());
      if (!batch) return;
      for (const event of batch) if (event.seq !== ++position) throw damaged(`Event ${position} is missing.`);
      yield batch;
    }
  }

  /** Stored events under one subject, oldest first. */
  async history(subject: string, after?: number, limit?: number): Promise<TeamEvent[]> {
    return (await this.store.about([subject], after, limit)).map(decode);
  }

  /** The last stored events under one subject, up to event `through`, newest first. */
  async latest(subject: string, through: number, limit: number): Promise<TeamEvent[]> {
    return (await this.store.latest(subject, through, limit)).map(decode);
  }

  /** Lets calls under way finish, then closes. */
  close(): Promise<void> {
    return this.#inTurn(() => this.store.close());
  }

  async #load(): Promise<void> {
    await this.#replica.catchUp(this.store);
    if (this.#replica.state.seq > 0 || !this.#parent) return;
    this.#inherited = await this.visit(this.#parent, (parent) =>
      parent.read(({ state }) => (state.seq > 0 ? settingEvents(state) : [])),
    );
  }

  #look<T>(look: (view: View) => T, mustBeFresh: boolean): Promise<T> {
    const rule = (recalled: Recalled): T => {
      const { state } = this.#replica;
      return look(
        new View(state.seq > 0 ? state : { ...startedWith(this.#inherited).state, seq: 0 }, Date.now(), recalled),
      );
    };
    return this.#inTurn(() =>
      this.#replica.state.seq === 0
        ? this.#load().then(() => this.#apply(this.store, false, rule))
        : this.#apply(this.store, mustBeFresh, rule),
    );
  }

  #decide<T>(recalled: Recalled, actor: string, decide: (draft: Draft) => T): Decision<T> {
    const draft = new Draft(this.#replica.state, Date.now(), recalled, actor);
    requireLive(draft.state, this.name);
    try {
      if (draft.state.seq === 0) for (const event of this.#inherited) draft.emit(event, SYSTEM);
      const result = decide(draft);
      settle(draft);
      return { result, events: draft.events };
    } catch (error) {
      if (draft.events.length > 0) this.#replica.reset();
      throw error;
    }
  }

  /** Runs a rule, and runs it again with each piece of history that it turns out to need. */
  async #apply<T>(reader: Reader, mustCatchUp: boolean, rule: (recalled: Recalled) => T): Promise<T> {
    if (mustCatchUp) await this.#replica.catchUp(reader);
    for (let recalled = NOTHING_RECALLED; ; ) {
      const { state } = this.#replica;
      try {
        return rule(recalled);
      } catch (error) {
        if (!(error instanceof NotRecalled)) throw error;
        // If the rule had already emitted events, the replica dropped its state and must load it again.
        if (this.#replica.state !== state) await this.#replica.catchUp(reader);
        recalled = new Map([...recalled, ...(await recall(reader, error.subjects))]);
      }
    }
  }
}
