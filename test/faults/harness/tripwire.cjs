// Preloaded into each server. A signal from outside rarely hits the narrowest moments, so this kills the process
// exactly there, when the file that TRIPWIRE names says so.
const { existsSync, readFileSync } = require("node:fs");
const Database = require("better-sqlite3");

const { TRIPWIRE } = process.env;
// A supervisor that the lead's server starts would inherit this file, and die in the lead's place.
delete process.env.NODE_OPTIONS;

function dieIfArmed(object, method, moment, applies = () => true) {
  const original = object[method];
  object[method] = function (...args) {
    const isArmed = applies(this) && existsSync(TRIPWIRE) && readFileSync(TRIPWIRE, "utf8") === moment;
    if (isArmed) process.kill(process.pid, "SIGKILL");
    return original.apply(this, args);
  };
}

const statements = Object.getPrototypeOf(new Database(":memory:").prepare("SELECT 1"));
dieIfArmed(statements, "run", "beforeCommit", ({ source }) => source === "COMMIT");
dieIfArmed(process.stdout, "write", "beforeAnswer");
