import { resolve } from "node:path";
import { build, type RolldownOutput } from "rolldown";
import manifest from "../package.json" with { type: "json" };

/** Runtime dependencies stay outside the bundle and load on demand. zod is on every start's path, so it goes in. */
const external = Object.keys(manifest.dependencies)
  .filter((name) => name !== "zod")
  .map((name) => new RegExp(`^${name}(/|$)`));

/** The SDK's own variant with a small JSON Schema validator in place of Ajv. Only elicitation would use either. */
const LIGHT_SDK_SHIMS = resolve("node_modules/@modelcontextprotocol/server/dist/shimsBrowser.mjs");

/**
 * One file with all that the program needs to start, which bin/crewline.js runs with a code cache, and a file for each
 * part that it imports on demand. CommonJS, because Node 20 cannot cache the code of a module.
 */
function buildProgram(name: string): Promise<RolldownOutput> {
  return build({
    input: { [name]: `src/${name}/main.ts` },
    platform: "node",
    external,
    resolve: { mainFields: ["module", "main"], alias: { "@modelcontextprotocol/server/_shims": LIGHT_SDK_SHIMS } },
    transform: { target: "node20" },
    preserveEntrySignatures: "allow-extension",
    output: {
      dir: "dist",
      format: "cjs",
      entryFileNames: `${name}.cjs`,
      chunkFileNames: `${name}-[name].cjs`,
      dynamicImportInCjs: false,
      strict: true,
      comments: false,
      // Top-level names stay, for readable stacks. One wide character would double the source's size in memory.
      minify: { compress: true, mangle: { toplevel: false }, codegen: { asciiOnly: true } },
    },
  });
}

/** What runs on a teammate's SSH host. It is sent there as text, so it can load nothing but Node's own modules. */
function buildFarEnd(): Promise<RolldownOutput> {
  return build({
    input: "src/agents/ssh/main.ts",
    platform: "node",
    transform: { target: "node20" },
    output: {
      file: "dist/far-end.cjs",
      format: "cjs",
      codeSplitting: false,
      strict: true,
      comments: false,
      minify: { compress: true, mangle: true, codegen: { asciiOnly: true } },
    },
  });
}

/** Resolves to the files that went in. */
export async function buildPrograms(): Promise<string[]> {
  const builds = await Promise.all([...["cli", "mcp"].map(buildProgram), buildFarEnd()]);
  return builds.flatMap(({ output }) => output.flatMap((file) => (file.type === "chunk" ? file.moduleIds : [])));
}
