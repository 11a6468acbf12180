#!/usr/bin/env node
// Runs the bundle with V8's code cache, which saves about a third of each start. Node 20 has no switch for that.
const fs = require("node:fs");
const Module = require("node:module");
const path = require("node:path");
const vm = require("node:vm");

const args = process.argv.slice(2);
const bundle = path.join(__dirname, "..", "dist", args.length === 1 && args[0] === "mcp" ? "mcp.cjs" : "cli.cjs");
const built = fs.statSync(bundle, { throwIfNoEntry: false });
if (!built) {
  console.error("Crewline is not built. Run `npm install` in its folder.");
  process.exit(1);
}

// A cache holds only the functions that ran, so each command keeps its own. V8 compares only the source's length.
const command = /^[a-z]{1,12}$/.exec(args[0] ?? "")?.[0] ?? "other";
const key = [process.version, process.arch, built.mtimeMs, path.basename(bundle), command];
const cache = path.join(bundle, "..", "cache", key.join("-"));
const cachedData = fs.existsSync(cache) ? fs.readFileSync(cache) : undefined;
const source = `(function (exports, require, __filename, __dirname) {${fs.readFileSync(bundle, "utf8")}\n})`;
const script = new vm.Script(source, { filename: bundle, cachedData });

if (!cachedData || script.cachedDataRejected) {
  process.once("exit", (code) => {
    if (code !== 0) return;
    try {
      fs.mkdirSync(path.dirname(cache), { recursive: true });
      fs.writeFileSync(`${cache}.${process.pid}`, script.createCachedData());
      fs.renameSync(`${cache}.${process.pid}`, cache);
    } catch {
      // A read-only installation just starts more slowly.
    }
  });
}

// The parts that load later require the bundle, and must get this instance of it.
const program = Object.assign(new Module(bundle), { filename: bundle, loaded: true });
require.cache[bundle] = program;
script.runInThisContext()(program.exports, Module.createRequire(bundle), bundle, path.dirname(bundle));
