import type { Client } from "pg";
import { FORMAT, refuseNewerFormat } from "../format.ts";
import { fail } from "./errors.ts";
import { lockKey, queryOn } from "./queries.ts";

/** Migration N takes a journal from format N - 1 to N, in step with SQLite's. Append only. */
const MIGRATIONS: readonly string[] = [
  `CREATE SCHEMA IF NOT EXISTS crewline;
   CREATE TABLE crewline.format AS SELECT 0 AS version;
   -- A writer whose answer was lost recognises its own events by their commit id.
   CREATE TABLE crewline.events (
     team text COLLATE "C", seq bigint, commit uuid NOT NULL, event text NOT NULL, PRIMARY KEY (team, seq)
   );
   CREATE TABLE crewline.subjects (team text COLLATE "C", subject uuid, seq bigint, PRIMARY KEY (team, subject, seq));
   CREATE TABLE crewline.snapshots (team text COLLATE "C" PRIMARY KEY, state bytea NOT NULL);`,
  "DELETE FROM crewline.snapshots",
];

/** The journal's format, 0 for a database without one. Refuses what is newer. */
async function readFormat(client: Client): Promise<number> {
  const query = queryOn(client);
  const [hasSchema] = await query<boolean>("hasSchema");
  const [format = 0] = hasSchema ? await query<number>("format") : [];
  refuseNewerFormat(format);
  return format;
}

/** Brings the journal up to date, making it only if `create` is set. Resolves to whether there is one. */
export async function migrate(client: Client, create: boolean): Promise<boolean> {
  const found = await readFormat(client);
  if (found === 0 && !create) return false;
  if (found === FORMAT) return true;
  // Safe to race. The lock comes before the transaction, which then starts with a fresh view of the catalogue.
  const run = (sql: string): Promise<unknown> => client.query(sql).catch(fail);
  await run(`SELECT pg_advisory_lock(${lockKey()})`);
  const format = await readFormat(client);
  await run(`${format > 0 ? "LOCK crewline.format;" : ""} ${MIGRATIONS.slice(format).join(";")};
             UPDATE crewline.format SET version = ${FORMAT}`);
  await run(`SELECT pg_advisory_unlock(${lockKey()})`);
  return true;
}
