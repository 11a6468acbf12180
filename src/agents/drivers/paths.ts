import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";

function realPath(path: string): string {
  if (existsSync(path)) return realpathSync(path);
  return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
}

/** `path` relative to `folder`, with symbolic links followed. It is undefined for a path outside the folder. */
export function pathWithin(folder: string, path: string): string | undefined {
  const way = relative(realPath(folder), realPath(resolve(folder, path)));
  return isAbsolute(way) || way.split(sep)[0] === ".." ? undefined : way;
}
