#!/usr/bin/env node
// Runs the bundle with V8's code cache, which saves about a third of each start. Node 20 has no switch for that.
const fs = require("node:fs");
const path = require("node:path");
const vm = require("node:vm");

const args = process.argv.slice(2);
const dist = path.join(__dirname, "..", "dist");
const entry = args.length === 1 && args[0] === "mcp" ? "mcp.cjs" : "cli.cjs";
const built = fs.statSync(path.join(dist, entry), { throwIfNoEntry: false });
if (!built) {
  console.error("Crewline is not built. Run `npm install` in its folder.");
  process.exit(1);
}

// A cache holds only the functions that ran, so each command keeps its own. V8 compares only the source's length.
const command = args.find((word) => /^[a-z]{1,12}$/.test(word)) ?? "other";
const caches = path.join(dist, "cache", [process.version, process.arch, built.mtimeMs, command].join("-"));
const loaded = new Map();
const uncached = new Map();

/** Every start imports these, few use them, and together they take 4 ms to load. */
const SELDOM_USED = ["node:child_process", "node:crypto", "node:os", "node:zlib"];

/** `require`, except that the bundle's own files come through the cache, and some of Node's load on first use. */
function load(id) {
  if (SELDOM_USED.includes(id)) return Object.create(new Proxy({}, { get: (_, name) => require(id)[name] }));
  if (!id.startsWith("./")) return require(id);
  if (!loaded.has(id)) {
    const [filename, cache] = [path.join(dist, id), path.join(caches, id)];
    const cachedData = fs.existsSync(cache) ? fs.readFileSync(cache) : undefined;
    const source = `(function (exports, require, __filename, __dirname) {${fs.readFileSync(filename, "utf8")}\n})`;
    const script = new vm.Script(source, { filename, cachedData });
    if (!cachedData || script.cachedDataRejected) uncached.set(cache, script);
    loaded.set(id, {});
    script.runInThisContext()(loaded.get(id), load, filename, dist);
  }
  return loaded.get(id);
}

process.once("exit", (code) => {
  try {
    for (const [cache, script] of code === 0 ? uncached : []) {
      fs.mkdirSync(caches, { recursive: true });
      fs.writeFileSync(`${cache}.${process.pid}`, script.createCachedData());
      fs.renameSync(`${cache}.${process.pid}`, cache);
    }
  } catch {
    // A read-only installation just starts more slowly.
  }
});

// Each agent has a server, which waits far more than it works. Without the optimising compiler and a growing nursery,
// a busy one needs 40% less memory. Node's own modules lose their code cache to any flag, so they come first.
if (command === "mcp" || command === "supervise") {
  for (const id of ["node:crypto", "node:net", "node:timers/promises"]) require(id);
  require("node:v8").setFlagsFromString("--no-opt --semi-space-growth-factor=1");
}

load(`./${entry}`);
