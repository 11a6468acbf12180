import { mkdirSync } from "node:fs";
import { delimiter, join } from "node:path";

/** Below the home folder. A tool's folder is listed whole only if it holds no programs that are on the PATH. */
const CACHES = [
  ...[".yarn/berry", ".pnpm-store", ".bun/install/cache", ".node-gyp", ".m2/repository", ".m2/wrapper", ".ivy2/cache"],
  ...[".nuget/packages", ".pub-cache/hosted", ".pub-cache/git", ".composer/cache", ".bundle/cache", ".hex/packages"],
  ...[".cabal/packages", ".ccache", "Library/Caches", "Library/pnpm/store"],
];

const CACHE_VARIABLES = [
  ...["YARN_CACHE_FOLDER", "COREPACK_HOME", "PIP_CACHE_DIR", "UV_CACHE_DIR", "POETRY_CACHE_DIR", "DENO_DIR"],
  ...["GOCACHE", "GOMODCACHE", "CARGO_TARGET_DIR", "CCACHE_DIR", "SCCACHE_DIR", "NUGET_PACKAGES"],
];

/** Where package managers and compilers keep downloads, and the parts of those folders that must stay as they are. */
export function packageCaches(home: string): Record<"writable" | "readOnly" | "hidden", string[]> {
  const { env } = process;
  const cache = env.XDG_CACHE_HOME || join(home, ".cache");
  const npm = env.npm_config_cache || env.NPM_CONFIG_CACHE || join(home, ".npm");
  const cargo = env.CARGO_HOME || join(home, ".cargo");
  const gradle = env.GRADLE_USER_HOME || join(home, ".gradle");
  const pnpm = env.PNPM_HOME || join(env.XDG_DATA_HOME || join(home, ".local", "share"), "pnpm");
  const go = env.GOPATH?.split(delimiter)[0] || join(home, "go");
  for (const folder of [cache, join(npm, "_npx")]) {
    try {
      // The command could not make these itself.
      mkdirSync(folder, { recursive: true });
    } catch {
      // The home folder is read-only outside the sandbox too.
    }
  }
  return {
    writable: [
      ...[cache, npm, gradle, join(cargo, "registry"), join(cargo, "git"), join(pnpm, "store"), join(go, "pkg")],
      ...CACHES.map((path) => join(home, path)),
      ...CACHE_VARIABLES.flatMap((name) => env[name] || []),
    ],
    readOnly: ["init.d", "init.gradle", "gradle.properties"].map((name) => join(gradle, name)),
    // The person runs what npx has installed, perhaps Crewline itself. On Linux the command gets an empty folder.
    hidden: process.platform === "linux" ? [join(npm, "_npx")] : [],
  };
}
