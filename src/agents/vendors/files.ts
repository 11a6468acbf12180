import { existsSync, readFileSync, realpathSync } from "node:fs";
import { open } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { type Fields, fields } from "../drivers/fields.ts";

export function homeOf(env: NodeJS.ProcessEnv): string {
  return (process.platform === "win32" ? env.USERPROFILE : env.HOME) || homedir();
}

/** Empty if the file cannot be read. */
export function readText(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}

function parseOrEmpty(json: string): Fields {
  try {
    return fields(JSON.parse(json.trim()));
  } catch {
    return {};
  }
}

/** A CLI's own JSON file. One that is missing or broken counts as empty. */
export function readJson(path: string): Fields {
  return parseOrEmpty(readText(path));
}

/** A CLI's own file of JSON lines. A line that a kill has cut short counts as empty. */
export async function* recordsIn(path: string): AsyncGenerator<Fields> {
  for await (const line of (await open(path)).readLines()) yield parseOrEmpty(line);
}

/** The folder, then each folder above it. */
export function foldersUpFrom(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...foldersUpFrom(dirname(folder))];
}

/** The folder's real path, then each folder above it as far as its repository's root, if it has one. */
export function foldersInRepository(folder: string): string[] {
  const folders = foldersUpFrom(existsSync(folder) ? realpathSync(folder) : folder);
  const root = folders.findIndex((each) => existsSync(join(each, ".git")));
  return root < 0 ? folders : folders.slice(0, root + 1);
}
