import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname } from "node:path";
import { type Fields, fields } from "../drivers/fields.ts";

export function homeOf(env: NodeJS.ProcessEnv): string {
  return (process.platform === "win32" ? env.USERPROFILE : env.HOME) || homedir();
}

/** A CLI's own JSON file. One that is missing or broken counts as empty. */
export function readJson(path: string): Fields {
  try {
    return fields(JSON.parse(readFileSync(path, "utf8")));
  } catch {
    return {};
  }
}

/** The folder, then each folder above it. */
export function foldersUpFrom(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...foldersUpFrom(dirname(folder))];
}
