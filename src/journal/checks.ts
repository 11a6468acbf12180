// What `crewline doctor` tries of a journal. None of it writes.
import { connect } from "../system/sqlite/addon.ts";
import { Replica } from "./replica.ts";
import { refuseOldSqlite, sqliteVersion } from "./sqlite/database.ts";
import type { TeamJournal } from "./team-journal.ts";

export { checkPages } from "./sqlite/database.ts";
export { refuseSharedFileSystem } from "./sqlite/mounts.ts";

/** Loads the addon, refuses a version of SQLite that is unsafe, and returns the version. */
export function checkSqlite(): string {
  const db = connect(":memory:");
  const version = sqliteVersion(db);
  db.close();
  refuseOldSqlite(version);
  return version;
}

/** Applies every event, where an ordinary start would trust the snapshot. Resolves to their number. */
export async function replayAll({ store }: TeamJournal): Promise<number> {
  const replica = new Replica();
  await replica.catchUp({
    after: (seq, limit) => store.after(seq, limit),
    about: (...query) => store.about(...query),
    latest: (...query) => store.latest(...query),
    count: (...query) => store.count(...query),
    snapshot: async () => undefined,
  });
  return replica.state.seq;
}
