import type { Database } from "better-sqlite3";
import { Refusal } from "../../team/refusal.ts";
import { FORMAT, refuseNewerFormat } from "../format.ts";

/** Marks the file as ours: "CREW". */
const APPLICATION_ID = 0x43524557;

/** Migration N takes a journal from format N - 1 to N. Append only. */
const MIGRATIONS: readonly string[] = [
  `PRAGMA application_id = ${APPLICATION_ID};
   CREATE TABLE teams (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE) STRICT;
   -- id is (team << 40) | seq: the table is then its own index, and an append dirties one page fewer.
   CREATE TABLE events (id INTEGER PRIMARY KEY, event TEXT NOT NULL) STRICT;
   CREATE TABLE subjects (
     team INTEGER NOT NULL, subject TEXT NOT NULL, seq INTEGER NOT NULL, PRIMARY KEY (team, subject, seq)
   ) STRICT, WITHOUT ROWID;
   CREATE TABLE snapshots (team INTEGER PRIMARY KEY, state BLOB NOT NULL) STRICT;`,
  // Format 2 has more types of event and the same tables. Its state has another shape, so snapshots are made anew.
  "DELETE FROM snapshots",
];

/** The journal's format, 0 for an empty file. Refuses what is newer or is some other program's database. */
export function readFormat(db: Database): number {
  const { format, application, tables } = db
    .prepare(
      `SELECT user_version AS format, application_id AS application, (SELECT count(*) FROM sqlite_schema) AS tables
       FROM pragma_user_version, pragma_application_id`,
    )
    .get() as { format: number; application: number; tables: number };
  if (application !== APPLICATION_ID && tables > 0) {
    throw new Refusal("INVALID_CONFIG", `${db.name} is a database, but not a journal.`, "Name another file.");
  }
  refuseNewerFormat(format);
  return format;
}

/** Safe to race: the format is read again under the write lock, and recorded in the same transaction. */
export function migrate(db: Database): void {
  db.transaction(() => {
    for (const migration of MIGRATIONS.slice(readFormat(db))) db.exec(migration);
    db.pragma(`user_version = ${FORMAT}`);
  }).immediate();
}
