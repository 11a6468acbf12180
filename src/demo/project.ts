import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { git } from "../worktrees/git.ts";

export function writeFiles(folder: string, files: Record<string, string>): void {
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
}

export const CHECK = `"${process.execPath}" check.mjs`;

/** A small repository. Its check loads the library, and the test once there is one. */
export async function createProject(folder: string): Promise<void> {
  mkdirSync(folder);
  writeFiles(folder, {
    "index.mjs": "",
    "check.mjs":
      'import { existsSync } from "node:fs";\nawait import(existsSync("test.mjs") ? "./test.mjs" : "./index.mjs");\n',
  });
  await git(folder, ["init", "--initial-branch=main"]);
  await git(folder, ["add", "."]);
  await git(folder, ["-c", "user.name=Demo", "-c", "user.email=demo@localhost", "commit", "--message=Begin"]);
}
