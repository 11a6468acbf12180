import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { type Fields, fields } from "./drivers/fields.ts";

// Whether the person has told a CLI to trust a folder. Crewline passes that on, and never grants it.

function readConfig(path: string): Fields {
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

export function claudeTrusts(folder: string, env: NodeJS.ProcessEnv): boolean {
  const projects = fields(readConfig(join(env.CLAUDE_CONFIG_DIR ?? env.HOME ?? homedir(), ".claude.json")).projects);
  return foldersUpFrom(folder).some(
    (path) => fields(projects[path.replaceAll("\\", "/")]).hasTrustDialogAccepted === true,
  );
}

export function geminiTrusts(folder: string, env: NodeJS.ProcessEnv): boolean {
  const file = join(env.GEMINI_CLI_HOME ?? env.HOME ?? homedir(), ".gemini", "trustedFolders.json");
  const rules = Object.entries(readConfig(env.GEMINI_CLI_TRUSTED_FOLDERS_PATH ?? file))
    .map(([path, rule]) => ({ path: rule === "TRUST_PARENT" ? dirname(resolve(path)) : resolve(path), rule }))
    .filter(({ path }) => foldersUpFrom(folder).includes(path));
  return rules.length > 0 && rules.every(({ rule }) => rule === "TRUST_FOLDER" || rule === "TRUST_PARENT");
}
