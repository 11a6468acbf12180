#!/usr/bin/env node
// Runs the bundle with V8's code cache, which saves about a third of each start. Node 20 has no switch for that.
const fs = require("node:fs");
const path = require("node:path");
const vm = require("node:vm");

const args = process.argv.slice(2);
const dist = path.join(__dirname, "..", "dist");
const bundle = path.join(dist, args.length === 1 && args[0] === "mcp" ? "mcp.cjs" : "cli.cjs");
const built = fs.statSync(bundle, { throwIfNoEntry: false });
if (!built) {
  console.error("Crewline is not built. Run `npm install` in its folder.");
  process.exit(1);
}

// Each agent has a server, which waits far more than it works. Without the optimising compiler and a growing nursery,
// a busy one needs 40% less memory. Node's own modules lose their code cache to any flag, so they come first.
const command = args.find((word) => /^[a-z]{1,12}$/.test(word)) ?? "other";
if (command === "mcp" || command === "supervise") {
  for (const id of ["node:crypto", "node:net", "node:timers/promises"]) require(id);
  require("node:v8").setFlagsFromString("--no-opt --semi-space-growth-factor=1");
}

// A cache holds only the functions that ran, so each command keeps its own. V8 compares only the source's length.
const cache = path.join(dist, "cache", [process.version, process.arch, built.ctimeMs, command].join("-"));
const cachedData = fs.existsSync(cache) ? fs.readFileSync(cache) : undefined;
const source = `(function (exports, require, __filename, __dirname) {${fs.readFileSync(bundle, "latin1")}\n})`;
const script = new vm.Script(source, { filename: bundle, cachedData });

process.once("exit", (code) => {
  if (code !== 0 || (cachedData && !script.cachedDataRejected)) return;
  try {
    fs.mkdirSync(path.dirname(cache), { recursive: true });
    fs.writeFileSync(`${cache}.${process.pid}`, script.createCachedData());
    fs.renameSync(`${cache}.${process.pid}`, cache);
  } catch {
    // A read-only installation just starts more slowly.
  }
});

script.runInThisContext()({}, require, bundle, dist);
