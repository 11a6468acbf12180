import { rmSync } from "node:fs";
import { build } from "esbuild";
import manifest from "../package.json" with { type: "json" };
import { buildLibrary } from "./build-library.ts";

/** Runtime dependencies stay outside the bundle and load on demand. zod is on every start's path, so it goes in. */
const external = Object.keys(manifest.dependencies).filter((name) => name !== "zod");

rmSync("dist", { recursive: true, force: true });

// One function, which bin/crewline.js compiles with a code cache and calls.
await build({
  entryPoints: ["src/main.ts"],
  outfile: "dist/crewline.cjs",
  bundle: true,
  platform: "node",
  format: "cjs",
  target: "node20",
  mainFields: ["module", "main"],
  external,
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  legalComments: "none",
  supported: { "dynamic-import": false },
  define: { "import.meta.url": "__url" },
  banner: {
    js: '(function (require, __filename, __dirname) { "use strict"; const __url = require("node:url").pathToFileURL(__filename).href;',
  },
  footer: { js: "})" },
  logLevel: "warning",
});

await buildLibrary();
