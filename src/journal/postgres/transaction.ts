import { randomUUID } from "node:crypto";
import { messageOf, Refusal } from "../../team/refusal.ts";
import { refuseNewerFormat } from "../format.ts";
import type { Commit, Reader } from "../store.ts";
import type { Database } from "./database.ts";
import { Failure, isLockTimeout, isOutage } from "./errors.ts";
import { append, channelOf, lockKey, type Query, queryOn, readerOn } from "./queries.ts";

const ENTRIES_PER_STATEMENT = 200;

/**
 * One append, in two round trips: the team's lock goes with the first read, and the events go with the commit.
 * The lock lasts until the commit is visible, so sequence order is commit order and no reader can skip an event.
 */
export class Transaction {
  readonly #database: Database;
  readonly #team: string;
  readonly #work: (reader: Reader) => Promise<Commit>;
  readonly #id = randomUUID();
  /** The first event of a commit that was sent and not answered. */
  #inDoubt: number | undefined;

  constructor(database: Database, team: string, work: (reader: Reader) => Promise<Commit>) {
    this.#database = database;
    this.#team = team;
    this.#work = work;
  }

  async run(): Promise<void> {
    const database = this.#database;
    try {
      await database.retrying(() => this.#attempt());
    } catch (error) {
      if (this.#inDoubt === undefined) throw error;
      throw new Refusal(
        "OUTCOME_UNKNOWN",
        `The link broke during the commit, so the call may have taken effect. ${messageOf(error)}`,
        "Look before you repeat it.",
      );
    }
  }

  async #attempt(): Promise<void> {
    const database = this.#database;
    try {
      await database.withClient(async (client) => {
        await database.hasJournal(client, true);
        await this.#underLock(queryOn(client));
      });
    } catch (error) {
      // Ending the stalled writer needs a privilege. Without it this fails, and the caller keeps waiting.
      if (isLockTimeout(error)) {
        await database.withClient((client) => queryOn(client)("evict", lockKey(this.#team))).catch(() => {});
      }
      throw error;
    }
  }

  async #underLock(query: Query): Promise<void> {
    const locked = Promise.all([query("begin"), query<number>("lockTeam", lockKey(this.#team))]).then(
      // A newer Crewline may have migrated the journal since it was opened.
      ([, [format = 0]]) => refuseNewerFormat(format),
    );
    const [lock, decision] = await Promise.allSettled([locked, this.#decide(query)]);
    const commit = lock.status === "fulfilled" && decision.status === "fulfilled" ? decision.value : undefined;
    if (commit?.entries.length) return this.#store(query, commit);
    const failed = [lock, decision].find((outcome) => outcome.status === "rejected");
    // A failure ends the connection, and the transaction with it. Otherwise nobody needs to wait for the rollback.
    if (!(failed?.reason instanceof Failure)) query("rollback").catch(() => {});
    if (failed) throw failed.reason;
  }

  /** Undefined if an earlier attempt turns out to be stored. That attempt cannot still be running, since we have the lock. */
  async #decide(query: Query): Promise<Commit | undefined> {
    if (this.#inDoubt !== undefined) {
      const [wasStored] = await query<boolean>("wasStored", this.#team, this.#inDoubt, this.#id);
      this.#inDoubt = undefined;
      if (wasStored) return undefined;
    }
    return this.#work(readerOn(query, this.#team));
  }

  async #store(query: Query, { erase, archive, entries, snapshot }: Commit): Promise<void> {
    if (erase) await query("erase", this.#team, erase);
    if (archive) {
      await append(query, this.#team, this.#id, archive.entries);
      await query("move", this.#team, archive.name);
    }
    let from = 0;
    const appendSome = (): Promise<unknown> => {
      from += ENTRIES_PER_STATEMENT;
      return append(query, this.#team, this.#id, entries.slice(from - ENTRIES_PER_STATEMENT, from));
    };
    while (entries.length - from > ENTRIES_PER_STATEMENT) await appendSome();
    const stored = Promise.all([appendSome(), snapshot && query("setSnapshot", this.#team, snapshot), query("commit")]);
    // Inside the transaction, NOTIFY would hold a lock across the fsync that every team's commit needs.
    query("notify", channelOf(this.#team)).catch(() => {});
    try {
      await stored;
    } catch (error) {
      if (isOutage(error)) this.#inDoubt = entries[0]?.seq;
      throw error;
    }
  }
}
