import { createHash } from "node:crypto";
import type { Client } from "pg";
import type { Entry, Reader } from "../store.ts";
import { fail } from "./errors.ts";

const SQL = {
  hasSchema: "SELECT to_regclass('crewline.format') IS NOT NULL",
  format: "SELECT version FROM crewline.format",
  after: "SELECT event FROM crewline.events WHERE team = $1 AND seq > $2 ORDER BY seq LIMIT $3",
  aboutOne: `SELECT (SELECT event FROM crewline.events WHERE team = $1 AND seq = found.seq) FROM crewline.subjects found
             WHERE team = $1 AND subject = $2 AND seq > $3 ORDER BY seq LIMIT $4`,
  aboutMany: `SELECT (SELECT event FROM crewline.events WHERE team = $1 AND seq = found.seq) FROM (
                SELECT DISTINCT seq FROM unnest($2::uuid[]) wanted, LATERAL (
                  SELECT seq FROM crewline.subjects WHERE team = $1 AND subject = wanted AND seq > $3 ORDER BY seq LIMIT $4
                ) each ORDER BY seq LIMIT $4
              ) found ORDER BY seq`,
  latest: `SELECT (SELECT event FROM crewline.events WHERE team = $1 AND seq = found.seq) FROM crewline.subjects found
           WHERE team = $1 AND subject = $2 AND seq <= $3 ORDER BY seq DESC LIMIT $4`,
  count: "SELECT count(*)::int FROM crewline.subjects WHERE team = $1 AND subject = $2 AND seq > $3",
  snapshot: "SELECT state FROM crewline.snapshots WHERE team = $1",

  begin: "BEGIN ISOLATION LEVEL READ COMMITTED",
  lockTeam: "SELECT version, pg_advisory_xact_lock($1) FROM crewline.format",
  append: `WITH indexed AS (
             INSERT INTO crewline.subjects (team, subject, seq) SELECT $1, * FROM unnest($5::uuid[], $6::bigint[])
           ) INSERT INTO crewline.events (team, commit, seq, event) SELECT $1, $2, * FROM unnest($3::bigint[], $4::text[])`,
  erase: `WITH unindexed AS (DELETE FROM crewline.subjects WHERE team = $1 AND seq = ANY ($2))
          DELETE FROM crewline.events WHERE team = $1 AND seq = ANY ($2)`,
  teams: "SELECT DISTINCT team FROM crewline.events ORDER BY team",
  move: `WITH subjects AS (UPDATE crewline.subjects SET team = $2 WHERE team = $1),
              snapshot AS (UPDATE crewline.snapshots SET team = $2 WHERE team = $1)
         UPDATE crewline.events SET team = $2 WHERE team = $1`,
  remove: `WITH subjects AS (DELETE FROM crewline.subjects WHERE team = $1),
                snapshot AS (DELETE FROM crewline.snapshots WHERE team = $1)
           DELETE FROM crewline.events WHERE team = $1`,
  setSnapshot: `INSERT INTO crewline.snapshots (team, state) VALUES ($1, $2)
                ON CONFLICT (team) DO UPDATE SET state = excluded.state`,
  commit: "COMMIT",
  rollback: "ROLLBACK",
  wasStored: "SELECT true FROM crewline.events WHERE team = $1 AND seq = $2 AND commit = $3",
  notify: "SELECT pg_notify($1, '')",
  /** Ends a writer that stalled in mid-message, where the server's own timeouts do not run. */
  evict: `SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid)
          WHERE locktype = 'advisory' AND granted AND (classid::bigint << 32 | objid::bigint) = $1
            AND datname = current_database() AND wait_event_type = 'Client' AND query_start < now() - interval '5 s'`,

  /** Null if the lock is free, but another session's `held` was probing it. The caller then tries again. */
  take: "SELECT CASE WHEN pg_try_advisory_lock($1) THEN true WHEN NOT pg_try_advisory_xact_lock_shared($1) THEN false END",
  release: "SELECT pg_advisory_unlock($1)",
  held: "SELECT NOT pg_try_advisory_xact_lock_shared(key) FROM unnest($1::bigint[]) key",
  /** A pid alone may be reused after a restart. */
  whoAmI: "SELECT pid || ' ' || extract(epoch FROM backend_start) FROM pg_stat_activity WHERE pid = pg_backend_pid()",
  endSession: `SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity
               WHERE pid || ' ' || extract(epoch FROM backend_start) = $1`,
  heartbeat: "SELECT",
} as const;

/** Runs a statement and resolves to its first column. */
export type Query = <Value = string>(name: keyof typeof SQL, ...values: unknown[]) => Promise<Value[]>;

/** Statements that are sent without awaiting the one before share a packet and a round trip. */
export function queryOn(client: Client): Query {
  const { stream } = client.connection;
  return (name, ...values) => {
    stream.cork();
    process.nextTick(() => stream.uncork());
    return client
      .query({ name, text: SQL[name], values, rowMode: "array" })
      .then(({ rows }) => rows.map(([value]) => value), fail);
  };
}

function digest(...parts: string[]): Buffer {
  return createHash("sha256").update(JSON.stringify(parts)).digest();
}

/** The number of an advisory lock. */
export function lockKey(...parts: string[]): string {
  return String(digest("crewline", ...parts).readBigInt64BE());
}

export function channelOf(team: string): string {
  return `crewline_${digest(team).toString("hex", 0, 8)}`;
}

/** Subjects hold users' text, which may have a NUL in it or be too long for an index. */
function subjectKey(subject: string): string {
  return digest(subject).toString("hex", 0, 16);
}

export function readerOn(query: Query, team: string): Reader {
  return {
    after: (seq, limit) => query("after", team, seq, limit),
    about(subjects, after = 0, limit) {
      const keys = subjects.map(subjectKey);
      if (keys.length === 1) return query("aboutOne", team, keys[0], after, limit);
      return query("aboutMany", team, keys, after, limit);
    },
    latest: (subject, through, limit) => query("latest", team, subjectKey(subject), through, limit),
    count: async (subject, after) => (await query<number>("count", team, subjectKey(subject), after))[0] ?? 0,
    snapshot: async () => (await query<Uint8Array>("snapshot", team))[0],
  };
}

export function append(query: Query, team: string, commit: string, entries: readonly Entry[]): Promise<unknown> {
  const index = entries.flatMap(({ seq, subjects }) => [...new Set(subjects)].map((subject) => ({ seq, subject })));
  return query(
    "append",
    team,
    commit,
    entries.map(({ seq }) => seq),
    entries.map(({ json }) => json),
    index.map(({ subject }) => subjectKey(subject)),
    index.map(({ seq }) => seq),
  );
}
