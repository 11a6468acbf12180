// SQLite with nothing on top: fsynced commits, and a bell file for waking.
import { once } from "node:events";
import { openSync, watch, writeSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import Database from "better-sqlite3";

const db = new Database("bare.db", { timeout: 0 });
db.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE IF NOT EXISTS events (body TEXT)");
const insert = db.prepare("INSERT INTO events VALUES (?)");
const newest = db.prepare("SELECT body FROM events ORDER BY rowid DESC LIMIT 1");
const bell = openSync("bell", "w");
let watcher;

async function commit() {
  for (;;) {
    try {
      return insert.run("x".repeat(200));
    } catch (error) {
      if (!error.code.startsWith("SQLITE_BUSY")) throw error;
      await sleep(Math.random() * 3);
    }
  }
}

export const methods = {
  /** Returns how long the commits took, in milliseconds. */
  async commit({ count }) {
    const start = performance.now();
    for (let i = 0; i < count; i++) await commit();
    return performance.now() - start;
  },
  async send() {
    await commit();
    return writeSync(bell, "!", 0);
  },
  async wait() {
    watcher ??= watch("bell");
    await once(watcher, "change");
    return newest.get();
  },
};
