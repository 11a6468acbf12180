// What a file is, as far as its path tells.

const DEPENDENCY_FOLDER =
  /^(.*\/)??(node_modules|bower_components|\.?venv|site-packages|\.tox|\.pnpm-store|\.gradle|Pods|\.terraform)(?=\/)/;
const OUTPUT_FOLDER =
  /^(.*\/)??(dist|build|target|out|obj|coverage|__pycache__|[^/]+\.egg-info|\.(next|nuxt|turbo|cache|\w+_cache))(?=\/)/;
const OUTPUT_FILE = /(\.(py[co]|o|class|tsbuildinfo)|(^|\/)(\.DS_Store|\.coverage|\.eslintcache))$/;
const SECRET_FILE =
  /(^|\/)(\.env(\.[^/]+)?|id_(rsa|dsa|ecdsa|ed25519)|\.netrc|\.pgpass|credentials\.json)$|\.(pem|key|p12|pfx)$/;
const TEMPLATE = /\.(example|sample|template|dist|defaults|schema)$/;
const SOURCE_FILE =
  /\.([cm]?[jt]sx?|vue|svelte|py|rb|go|rs|java|kts?|scala|swift|[ch](pp)?|cc|cs|php|exs?|erl|hs|ml|lua|dart|sh|sql)$/;

/** The folder of installed packages that a path is in, if any. */
export function dependencyFolder(path: string): string | undefined {
  return DEPENDENCY_FOLDER.exec(path)?.[0];
}

/** The file or folder that makes a path look like dependencies or build output, if any. */
export function generatedPart(path: string): string | undefined {
  return dependencyFolder(path) ?? OUTPUT_FOLDER.exec(path)?.[0] ?? (OUTPUT_FILE.test(path) ? path : undefined);
}

export function looksSecret(path: string): boolean {
  return SECRET_FILE.test(path) && !TEMPLATE.test(path);
}

/** Tools keep their own generated code in folders that start with a dot. */
export function looksLikeSource(path: string): boolean {
  return SOURCE_FILE.test(path) && !generatedPart(path) && !/(^|\/)\./.test(path);
}

/** Whether `path` is one of `places`, or lies in one. */
export function isWithin(path: string, places: readonly string[]): boolean {
  return places.some((place) => path === place || path.startsWith(`${place}/`));
}
