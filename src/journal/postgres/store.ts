import type { Commit, ProcessLock, Reader, Store } from "../store.ts";
import { Database } from "./database.ts";
import { channelOf, lockKey, type Query, queryOn, readerOn } from "./queries.ts";
import { Transaction } from "./transaction.ts";

const POLL_MS = 1_000;

/** One team's journal in the `crewline` schema of a PostgreSQL database. */
export class PostgresStore implements Store {
  readonly #database: Database;
  readonly #team: string;
  readonly #locks = new Set<ProcessLock>();
  readonly #watchers = new Set<() => void>();
  #stopListening: (() => void) | undefined;
  #poll: NodeJS.Timeout | undefined;
  #isClosed = false;

  readonly after: Reader["after"];
  readonly about: Reader["about"];
  readonly latest: Reader["latest"];
  readonly count: Reader["count"];
  readonly snapshot: Reader["snapshot"];

  constructor(url: string, team: string) {
    this.#database = Database.join(url);
    this.#team = team;
    const reader = readerOn(this.#read, team);
    ({
      after: this.after,
      about: this.about,
      latest: this.latest,
      count: this.count,
      snapshot: this.snapshot,
    } = reader);
  }

  transact(work: (reader: Reader) => Promise<Commit>): Promise<void> {
    return new Transaction(this.#database, this.#team, work).run();
  }

  watch(onHint: () => void): () => void {
    const hint = (): void => {
      for (const watcher of this.#watchers) watcher();
    };
    this.#watchers.add(onHint);
    // Listening outlives a wait, since another usually follows at once.
    this.#stopListening ??= this.#database.lockSession.listen(channelOf(this.#team), hint);
    this.#poll ??= setInterval(hint, POLL_MS);
    return () => {
      this.#watchers.delete(onHint);
      if (this.#watchers.size > 0) return;
      clearInterval(this.#poll);
      this.#poll = undefined;
    };
  }

  async tryLock(name: string): Promise<ProcessLock | undefined> {
    const database = this.#database;
    const taken = await database.retrying(() => database.lockSession.take(lockKey(this.#team, name)));
    if (!taken) return undefined;
    this.#locks.add(taken);
    return {
      lost: taken.lost,
      release: () => {
        this.#locks.delete(taken);
        return taken.release();
      },
    };
  }

  async held(names: readonly string[]): Promise<Set<string>> {
    if (names.length === 0) return new Set();
    const database = this.#database;
    const keys = names.map((name) => lockKey(this.#team, name));
    await database.lockSession.released;
    const isHeld = await database.retrying(() =>
      database.withClient((client) => queryOn(client)<boolean>("held", keys)),
    );
    return new Set(names.filter((_name, index) => isHeld[index]));
  }

  /** An advisory lock leaves nothing behind. */
  async discardLock(): Promise<void> {}

  teams(): Promise<string[]> {
    return this.#read("teams");
  }

  async remove(): Promise<void> {
    await this.#read("remove", this.#team);
  }

  async close(): Promise<void> {
    if (this.#isClosed) return;
    this.#isClosed = true;
    clearInterval(this.#poll);
    this.#stopListening?.();
    await Promise.all([...this.#locks].map((lock) => lock.release()));
    await this.#database.lockSession.released;
    this.#database.leave();
  }

  /** In a database without a journal, every read finds nothing. */
  readonly #read: Query = (name, ...values) => {
    const database = this.#database;
    return database.retrying(() =>
      database.withClient(async (client) =>
        (await database.hasJournal(client, false)) ? queryOn(client)(name, ...values) : [],
      ),
    );
  };
}
