import type { Database, Statement } from "better-sqlite3";
import { refuseNewerFormat } from "../format.ts";
import type { Commit } from "../store.ts";
import { guardAgainstDeletion, preallocateWal } from "./files.ts";

// `LIMIT ? + 0`: with a bare parameter there, SQLite would plan the query anew for every call.
const SQL = {
  begin: "BEGIN IMMEDIATE",
  commit: "COMMIT",
  rollback: "ROLLBACK",
  format: "PRAGMA user_version",
  findTeam: "SELECT id FROM teams WHERE name = ?",
  addTeam: "INSERT INTO teams (name) VALUES (?) RETURNING id",
  after: "SELECT event FROM events WHERE id > (? << 40 | ?) AND id < (? + 1 << 40) ORDER BY id LIMIT ? + 0",
  aboutOne: `SELECT event FROM subjects JOIN events ON id = (team << 40 | seq)
             WHERE team = ? AND subject = ? AND seq > ? ORDER BY seq LIMIT ? + 0`,
  aboutMany: `SELECT event FROM events WHERE id IN (
                SELECT team << 40 | seq FROM subjects
                WHERE team = ? AND subject IN (SELECT value FROM json_each(?)) AND seq > ?
              ) ORDER BY id LIMIT ? + 0`,
  latest: `SELECT event FROM subjects JOIN events ON id = (team << 40 | seq)
           WHERE team = ? AND subject = ? AND seq <= ? ORDER BY seq DESC LIMIT ? + 0`,
  count: "SELECT count(*) FROM subjects WHERE team = ? AND subject = ? AND seq > ?",
  snapshot: "SELECT state FROM snapshots WHERE team = ?",
  addEvent: "INSERT INTO events (id, event) VALUES (? << 40 | ?, ?)",
  addSubject: "INSERT OR IGNORE INTO subjects (team, subject, seq) VALUES (?, ?, ?)",
  eraseEvents: "DELETE FROM events WHERE id IN (SELECT ? << 40 | value FROM json_each(?))",
  eraseSubjects: "DELETE FROM subjects WHERE team = ? AND seq IN (SELECT value FROM json_each(?))",
  teams: `SELECT name FROM teams WHERE EXISTS (
            SELECT 1 FROM events WHERE events.id > teams.id << 40 AND events.id < teams.id + 1 << 40
          ) ORDER BY name`,
  // The events move and the name keeps its id, which running processes remember.
  moveEvents: "UPDATE events SET id = id + (@to - @from << 40) WHERE id > @from << 40 AND id < @from + 1 << 40",
  moveSubjects: "UPDATE subjects SET team = @to WHERE team = @from",
  moveSnapshot: "UPDATE snapshots SET team = @to WHERE team = @from",
  removeEvents: "DELETE FROM events WHERE id > @team << 40 AND id < @team + 1 << 40",
  removeSubjects: "DELETE FROM subjects WHERE team = @team",
  removeSnapshot: "DELETE FROM snapshots WHERE team = @team",
  walPages: "PRAGMA wal_checkpoint(NOOP)",
  restartWal: "PRAGMA wal_checkpoint(RESTART)",
  setSnapshot: "INSERT OR REPLACE INTO snapshots (team, state) VALUES (?, ?)",
} as const;

/** A process that has committed this often is a server, for which it pays to enlarge the WAL in advance. */
const COMMITS_BEFORE_PREALLOCATING = 8;
const COMMITS_BETWEEN_WAL_CHECKS = 16;
/** Three times the size at which SQLite starts the WAL over by itself, when no reader is in the way. */
const MAX_WAL_PAGES = 3_000;

/** Every query about one team, on an open journal file. */
export class TeamQueries {
  readonly #db: Database;
  readonly #teamName: string;
  readonly #statements = new Map<keyof typeof SQL, Statement>();
  readonly refuseIfDeleted: () => void;
  #commits = 0;
  #teamId: number | undefined;

  constructor(db: Database, teamName: string) {
    this.#db = db;
    this.#teamName = teamName;
    // The first read opens the WAL, which then stays for as long as any connection does.
    this.#rows("format");
    this.refuseIfDeleted = guardAgainstDeletion(db.name);
  }

  after(seq: number, limit: number): string[] {
    if (!this.#db.inTransaction) this.refuseIfDeleted();
    const team = this.#team();
    return team === undefined ? [] : this.#rows("after", team, seq, team, limit);
  }

  about(subjects: readonly string[], after: number, limit: number): string[] {
    const team = this.#team();
    if (team === undefined) return [];
    if (subjects.length === 1) return this.#rows("aboutOne", team, subjects[0], after, limit);
    return this.#rows("aboutMany", team, JSON.stringify(subjects), after, limit);
  }

  latest(subject: string, through: number, limit: number): string[] {
    return this.#rows("latest", this.#team(), subject, through, limit);
  }

  count(subject: string, after: number): number {
    return this.#rows<number>("count", this.#team(), subject, after)[0] ?? 0;
  }

  snapshot(): Uint8Array | undefined {
    return this.#rows<Uint8Array>("snapshot", this.#team())[0];
  }

  teams(): string[] {
    return this.#rows("teams");
  }

  /** Call inside a transaction, which it ends. */
  remove(): void {
    const team = this.#team() ?? null;
    for (const name of ["removeEvents", "removeSubjects", "removeSnapshot"] as const)
      this.#statement(name).run({ team });
    this.#statement("commit").run();
  }

  begin(): void {
    this.#statement("begin").run();
  }

  commit({ erase, archive, entries, snapshot }: Commit): void {
    if (entries.length === 0) return;
    // A newer Crewline may have migrated the file since it was opened.
    refuseNewerFormat(this.#rows<number>("format")[0] ?? 0);
    const team = this.#team() ?? this.#rows<number>("addTeam", this.#teamName)[0];
    if (erase) {
      this.#statement("eraseEvents").run(team, JSON.stringify(erase));
      this.#statement("eraseSubjects").run(team, JSON.stringify(erase));
    }
    if (archive) {
      this.#append(team, archive.entries);
      const to = this.#rows<number>("findTeam", archive.name)[0] ?? this.#rows<number>("addTeam", archive.name)[0];
      for (const name of ["moveEvents", "moveSubjects", "moveSnapshot"] as const)
        this.#statement(name).run({ from: team, to });
    }
    this.#append(team, entries);
    if (snapshot) this.#statement("setSnapshot").run(team, snapshot);
    if (++this.#commits === COMMITS_BEFORE_PREALLOCATING) preallocateWal(this.#db.name);
    this.#statement("commit").run();
  }

  /** Measures the WAL only now and then, and otherwise says no. */
  isWalTooLong(): boolean {
    if (this.#commits % COMMITS_BETWEEN_WAL_CHECKS !== COMMITS_BETWEEN_WAL_CHECKS - 1) return false;
    return (this.#statement("walPages").pluck(false).get() as { log: number }).log > MAX_WAL_PAGES;
  }

  /** Lets the next commit start the WAL from the top. Returns false while a reader or a writer is in the way. */
  restartWal(): boolean {
    return this.#rows<number>("restartWal")[0] === 0;
  }

  rollBackIfOpen(): void {
    if (this.#db.inTransaction) this.#statement("rollback").run();
  }

  close(): void {
    this.#db.close();
  }

  #append(team: number | undefined, entries: Commit["entries"]): void {
    for (const { seq, json, subjects } of entries) {
      this.#statement("addEvent").run(team, seq, json);
      for (const subject of subjects) this.#statement("addSubject").run(team, subject, seq);
    }
  }

  #team(): number | undefined {
    this.#teamId ??= this.#rows<number>("findTeam", this.#teamName)[0];
    return this.#teamId;
  }

  #rows<Value = string>(name: keyof typeof SQL, ...parameters: unknown[]): Value[] {
    return this.#statement(name).all(...parameters) as Value[];
  }

  #statement(name: keyof typeof SQL): Statement {
    let statement = this.#statements.get(name);
    if (!statement) {
      statement = this.#db.prepare(SQL[name]);
      if (statement.reader) statement.pluck();
      this.#statements.set(name, statement);
    }
    return statement;
  }
}
