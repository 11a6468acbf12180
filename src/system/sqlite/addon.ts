import { createRequire } from "node:module";
import { join } from "node:path";
import Sqlite, { type Database, type Options } from "better-sqlite3";
import { messageOf, Refusal } from "../../team/refusal.ts";

/** better-sqlite3 loads its native addon when the first database is opened. These are the ways in which that fails. */
const MISSING = /Could not locate the bindings file|Cannot find module .*\.node/;
const UNLOADABLE = "ERR_DLOPEN_FAILED";

export function connect(path: string, options?: Options): Database {
  try {
    return new Sqlite(path, options);
  } catch (error) {
    const isMissing = MISSING.test(messageOf(error));
    if (!isMissing && (error as NodeJS.ErrnoException).code !== UNLOADABLE) throw error;
    const cause = isMissing
      ? "SQLite's addon was not built when Crewline was installed."
      : `SQLite's addon does not load in Node ${process.versions.node}. It may have been built for another.`;
    const owner = join(createRequire(import.meta.url).resolve("better-sqlite3/package.json"), "../../..");
    const rebuild = `Run \`npm rebuild better-sqlite3\` in ${owner}, which may need Python, make and a C++ compiler.`;
    throw new Refusal("ADDON_MISSING", cause, `${rebuild} Or install Crewline again on Node 22 or later.`);
  }
}
