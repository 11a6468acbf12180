// Runs a CommonJS bundle from V8's code cache, which the first run writes once it has answered a client.
const { existsSync, readFileSync, writeFileSync } = require("node:fs");
const { Script } = require("node:vm");

const bundle = process.argv[2];
const cachedData = existsSync(`${bundle}.cache`) ? readFileSync(`${bundle}.cache`) : undefined;
const script = new Script(`(exports, require) => {${readFileSync(bundle, "utf8")}\n}`, { cachedData });
if (!cachedData) {
  process.on("SIGTERM", () => {
    writeFileSync(`${bundle}.cache`, script.createCachedData());
    process.exit();
  });
}
script.runInThisContext()({}, require);
