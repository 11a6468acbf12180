import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { build } from "esbuild";
import manifest from "../package.json" with { type: "json" };

/** What `import "crewline"` loads, and its types. `npm run check` does the checking, which keeps this quick. */
export async function buildLibrary(): Promise<void> {
  const declarations = promisify(execFile)(process.execPath, [
    "node_modules/typescript/bin/tsc",
    "--project",
    "scripts/tsconfig.library.json",
  ]);
  const bundle = build({
    entryPoints: ["src/library/index.ts"],
    outdir: "dist",
    bundle: true,
    splitting: true,
    platform: "node",
    format: "esm",
    target: "node20",
    mainFields: ["module", "main"],
    external: Object.keys(manifest.dependencies),
    logLevel: "warning",
  });
  await Promise.all([declarations, bundle]);
}
