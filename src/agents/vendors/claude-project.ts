import { basename, dirname, join, resolve } from "node:path";
import { type Fields, fields } from "../drivers/fields.ts";
import { foldersInRepository, foldersUpFrom, homeOf, readJson, readText } from "./files.ts";

// What the person has told Claude Code about a folder. Without a terminal it asks nothing and allows everything, so
// Crewline reads these answers and passes them on.

export const configFolder = (env: NodeJS.ProcessEnv): string =>
  resolve(env.CLAUDE_CONFIG_DIR || join(homeOf(env), ".claude"));
export const stateFolder = (env: NodeJS.ProcessEnv): string => resolve(env.CLAUDE_CONFIG_DIR || homeOf(env));
export const projectKey = (folder: string): string => folder.replaceAll("\\", "/");

/** Claude Code's record of logins, keys and folders. */
export const readState = (env: NodeJS.ProcessEnv): Fields => readJson(join(stateFolder(env), ".claude.json"));

/** The checkout that `root` is a linked worktree of. Any folder can point at one, so that one must point back. */
function mainCheckout(root: string): string[] {
  const pointer = join(root, ".git");
  const entry = resolve(root, readText(pointer).replace("gitdir:", "").trim());
  const gitDirectory = dirname(dirname(entry));
  const isListed = basename(dirname(entry)) === "worktrees" && basename(gitDirectory) === ".git";
  return isListed && resolve(entry, readText(join(entry, "gitdir")).trim()) === pointer ? [dirname(gitDirectory)] : [];
}

/** The folders whose answers count for `project`. An answer for a parent folder stops at a repository's root. */
function governingFolders(project: string): string[] {
  const folders = foldersInRepository(project);
  return [...folders, ...folders.slice(-1).flatMap(mainCheckout)];
}

export function answersAbout(project: string, state: Fields): Fields[] {
  return governingFolders(project).map((folder) => fields(fields(state.projects)[projectKey(folder)]));
}

/** The settings files that apply, weakest first. A project's own apply only if it is trusted. */
export function readSettings(env: NodeJS.ProcessEnv, trustedProject: string | undefined): Fields[] {
  const own = trustedProject
    ? ["settings.json", "settings.local.json"].map((name) => join(trustedProject, ".claude", name))
    : [];
  return [join(configFolder(env), "settings.json"), ...own].map(readJson);
}

/** The servers in the `.mcp.json` files above `cwd` that none of these settings and answers approves. */
export function unapprovedServers(cwd: string, approvals: readonly Fields[]): string[] {
  if (approvals.some(({ enableAllProjectMcpServers }) => enableAllProjectMcpServers === true)) return [];
  const approved = approvals.flatMap(({ enabledMcpjsonServers }) => enabledMcpjsonServers);
  return foldersUpFrom(cwd)
    .flatMap((folder) => Object.keys(fields(readJson(join(folder, ".mcp.json")).mcpServers)))
    .filter((name) => !approved.includes(name));
}
