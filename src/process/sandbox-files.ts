import { lstatSync, readdirSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { gitCommonDirectory } from "../journal/location.ts";

const GUARDED = [
  ...[".bash_profile", ".bashrc", ".profile", ".zprofile", ".zshrc", ".gitconfig", ".gitmodules"],
  ...[".ripgreprc", ".mcp.json", ".idea", ".vscode"],
];

function isStandIn(path: string): boolean {
  const file = lstatSync(path, { throwIfNoEntry: false });
  return file?.isFile() === true && file.size === 0 && (file.mode & 0o222) === 0;
}

/** Whether `path`, given from `root`, is a file that a coding CLI's sandbox has put there. */
export function isSandboxFile(root: string, path: string): boolean {
  return (GUARDED.includes(basename(path)) || path.split("/").includes(".claude")) && isStandIn(join(root, path));
}

/**
 * While a command runs, Claude Code's Linux sandbox blocks sensitive names with empty read-only files. A kill leaves
 * them there, where they would be committed as work, and the one named config.lock makes git refuse to set anything.
 */
export function removeSandboxFiles(cwd: string): void {
  const settings = join(cwd, ".claude");
  const gitDirectory = gitCommonDirectory(cwd) ?? cwd;
  const paths = [
    ...GUARDED.map((name) => join(cwd, name)),
    ...(lstatSync(settings, { throwIfNoEntry: false })?.isDirectory()
      ? readdirSync(settings).map((name) => join(settings, name))
      : []),
    join(gitDirectory, "config.lock"),
  ];
  for (const path of paths.filter(isStandIn)) rmSync(path, { force: true });
}
