// SQLite with nothing on top: fsynced commits, and a bell file for waking. Answers one JSON-RPC request per line.
import { once } from "node:events";
import { openSync, watch, writeSync } from "node:fs";
import { createInterface } from "node:readline";
import { commit, db } from "./bare-commit.mjs";

const newest = db.prepare("SELECT body FROM events ORDER BY rowid DESC LIMIT 1");
const bell = openSync("bell", "w");
let watcher;

const methods = {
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

for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  console.log(JSON.stringify({ jsonrpc: "2.0", id, result: await methods[method](params) }));
}
