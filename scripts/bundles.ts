// Each bundle is one file, which a process reads once as it starts. An upgrade therefore cannot mix two versions of
// the code in a process that is running.
import { resolve } from "node:path";
import type { BuildOptions, Plugin } from "rolldown";
import manifest from "../package.json" with { type: "json" };

/** Installed beside the bundles, not copied into them. Every start needs zod, so the programs do include that. */
const PACKAGES = Object.keys(manifest.dependencies).filter((name) => name !== "zod");
/** Every start imports these and few use them. Together they take 6 ms to load. */
const SELDOM_USED = ["child_process", "crypto", "fs/promises", "os", "stream/promises", "zlib"];
const OTHER_SLOW_BUILTINS = "console|https?|http2|net|process|readline(/promises)?|stream(/consumers)?";

/**
 * The bundler would load all outside modules at the top of the file. With this, one loads when the code that imports
 * it does, so that PostgreSQL's client, for example, costs nothing with a SQLite journal.
 */
function loadWhenNeeded(): Plugin {
  const prefix = "\0outside:";
  const builtins = [...SELDOM_USED, OTHER_SLOW_BUILTINS].join("|");
  return {
    name: "load-when-needed",
    resolveId: {
      filter: { id: new RegExp(`^(${PACKAGES.join("|")})(/|$)|^(node:)?(${builtins})$`) },
      handler(id, importer, { kind }) {
        // A `require` in a bundled package can stay as it is. Commander's would load child_process at every start.
        const isInPlace = importer?.startsWith(prefix) || (kind === "require-call" && id !== "node:child_process");
        return isInPlace ? { id, external: true } : `${prefix}${id}.cjs`;
      },
    },
    load: {
      filter: { id: new RegExp(`^${prefix}`) },
      handler(file) {
        const id = file.slice(prefix.length, -".cjs".length);
        return SELDOM_USED.includes(id.replace("node:", ""))
          ? `module.exports = Object.create(new Proxy({}, { get: (_, name) => require("${id}")[name] }));`
          : `module.exports = require("${id}");`;
      },
    },
  };
}

/** bin/crewline.js reads a program as Latin-1, and the minifier cannot escape what stands in a tagged template. */
const refuseWideCharacters: Plugin = {
  name: "refuse-wide-characters",
  writeBundle(_options, bundle) {
    for (const file of Object.values(bundle)) {
      const [wide] = (file.type === "chunk" && /\P{ASCII}.{0,60}/u.exec(file.code)) || [];
      if (wide) this.error(`${file.fileName} is not all ASCII. Move this out of its tagged template: ${wide}`);
    }
  },
};

const FOR_NODE = {
  platform: "node",
  transform: { target: "node20" },
  resolve: {
    mainFields: ["module", "main"],
    // The MCP SDK's own variant with a small JSON Schema validator in place of Ajv. Only elicitation would use either.
    alias: {
      "@modelcontextprotocol/server/_shims": resolve("node_modules/@modelcontextprotocol/server/dist/shimsBrowser.mjs"),
    },
  },
} satisfies BuildOptions;

/** CommonJS, because Node 20 cannot cache the compiled code of an ES module. */
const SCRIPT = {
  format: "cjs",
  codeSplitting: false,
  dynamicImportInCjs: false,
  strict: true,
  comments: false,
  // Top-level names stay, for readable stacks. One wide character would double the source's size in memory.
  minify: { compress: true, mangle: { toplevel: false }, codegen: { asciiOnly: true } },
} satisfies BuildOptions["output"];

/** The command line or the stdio server, which bin/crewline.js runs. */
export function program(name: "cli" | "mcp", folder = "dist", plugins: Plugin[] = []): BuildOptions {
  return {
    ...FOR_NODE,
    input: name === "mcp" ? "src/cli/mcp-main.ts" : `src/${name}/main.ts`,
    plugins: [loadWhenNeeded(), refuseWideCharacters, ...plugins],
    output: { ...SCRIPT, file: `${folder}/${name}.cjs` },
  };
}

/** What runs on a teammate's SSH host. It is sent there as text, so it can load nothing but Node's own modules. */
export const farEnd: BuildOptions = {
  ...FOR_NODE,
  input: "src/agents/ssh/main.ts",
  output: { ...SCRIPT, file: "dist/far-end.cjs" },
};

/** What `import "crewline"` loads. It shares zod with its user, who passes it schemas. */
export const library: BuildOptions = {
  ...FOR_NODE,
  input: "src/library/index.ts",
  external: ["zod"],
  plugins: [loadWhenNeeded()],
  output: { format: "esm", codeSplitting: false, file: "dist/index.js" },
};

/** The script of the page that `crewline board` serves. */
export const board: BuildOptions = {
  input: "src/web/page/main.tsx",
  transform: { target: "es2023" },
  output: { format: "esm", codeSplitting: false, minify: true, comments: false, file: "dist/board/main.js" },
};
