import { lstatSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export function put(folder: string, name: string, text: string | Buffer) {
  const path = join(folder, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
  return path;
}

/** Every file's text and every folder's name below `folder`. */
export function contentsOf(folder: string) {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => !/^\.git(\/|$)/.test(name));
  const entryOf = (path: string) => (lstatSync(path).isFile() ? readFileSync(path, "latin1") : null);
  return Object.fromEntries(names.map((name) => [name, entryOf(join(folder, name))]));
}
