import { createHash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { homeOf, readText } from "./vendors/files.ts";

const VARIABLES = [
  ...["npm_config_cache", "YARN_CACHE_FOLDER", "YARN_GLOBAL_FOLDER", "BUN_INSTALL_CACHE_DIR", "DENO_DIR"],
  ...["PIP_CACHE_DIR", "UV_CACHE_DIR", "POETRY_CACHE_DIR", "GOCACHE", "GOMODCACHE"],
];

/**
 * Where a project's sandboxed commands keep downloads. Installers fail without a cache that they can write, and the
 * person's own must stay read-only, since the person runs what is in it.
 */
export interface PackageCache {
  folder: string;
  /** For commands only. A CLI starts its MCP servers outside the sandbox, perhaps with npx or uvx. */
  variables: Record<string, string>;
  /** A shell script that exports them. It lies outside the folder. */
  script: string;
}

/** There is none where the home folder cannot be written. */
export function packageCacheOf(project: string, env: NodeJS.ProcessEnv): PackageCache | undefined {
  const name = createHash("sha256").update(project).digest("hex").slice(0, 16);
  const folder = join(env.XDG_CACHE_HOME || join(homeOf(env), ".cache"), "crewline", "packages", name);
  const variables = Object.fromEntries(VARIABLES.map((key) => [key, join(folder, key.toLowerCase())]));
  const script = `${folder}.sh`;
  const text = Object.entries(variables)
    .map(([key, path]) => `export ${key}='${path.replaceAll("'", "'\\''")}'\n`)
    .join("");
  try {
    mkdirSync(folder, { recursive: true });
    if (readText(script) !== text) writeFileSync(script, text);
    return { folder, variables, script };
  } catch {
    return undefined;
  }
}
