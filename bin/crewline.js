#!/usr/bin/env node
// Runs the bundle with V8's code cache, which saves about a third of each start. Node 20 has no switch for that.
const fs = require("node:fs");
const path = require("node:path");
const vm = require("node:vm");

const bundle = path.join(__dirname, "..", "dist", "crewline.cjs");
const built = fs.statSync(bundle, { throwIfNoEntry: false });
if (!built) {
  console.error("Crewline is not built. Run `npm install` in its folder.");
  process.exit(1);
}

// A cache holds only the functions that ran, so each command keeps its own. V8 compares only the source's length.
const command = /^[a-z]{1,12}$/.exec(process.argv[2] ?? "")?.[0] ?? "other";
const cache = path.join(bundle, "..", "cache", [process.version, process.arch, built.mtimeMs, command].join("-"));
const cachedData = fs.existsSync(cache) ? fs.readFileSync(cache) : undefined;
const script = new vm.Script(fs.readFileSync(bundle, "utf8"), { filename: bundle, cachedData });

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

script.runInThisContext()(require, bundle, path.dirname(bundle));
