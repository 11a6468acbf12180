// One fsynced SQLite commit, with nothing on top.
import { setTimeout as sleep } from "node:timers/promises";
import Database from "better-sqlite3";

export const db = new Database("bare.db", { timeout: 0 });
db.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE IF NOT EXISTS events (body TEXT)");
const insert = db.prepare("INSERT INTO events VALUES (?)");

export async function commit() {
  for (;;) {
    try {
      return insert.run("x".repeat(200));
    } catch (error) {
      if (!error.code.startsWith("SQLITE_BUSY")) throw error;
      await sleep(Math.random() * 3);
    }
  }
}
