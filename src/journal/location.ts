import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { LIMITS } from "../team/limits.ts";
import { Refusal } from "../team/refusal.ts";
import { quote } from "../team/text.ts";
import { isPostgresUrl, withoutPassword } from "./postgres/url.ts";

export const DEFAULT_TEAM = "main";

/** Where a folder that is not in a git repository keeps its journal. */
const OUTSIDE_GIT = join(".crewline", "journal.db");

/** Also one whose scheme is mistyped or left out. A drive letter is no user name. */
const CONNECTION_STRING = /:\/\/|\bpassword\s*=|^\s*postgres(ql)?:|^[^:]{2,}:[^/\\]*@/i;

export function checkTeamName(team: string): void {
  if (team.length <= LIMITS.name && /^[a-z0-9][a-z0-9._-]*$/.test(team)) return;
  const nextStep = `Use up to ${LIMITS.name} lower-case letters, digits, dots, hyphens and underscores.`;
  throw new Refusal("INVALID_CONFIG", `${quote(team)} is not a team name.`, nextStep);
}

/** Git's common directory for `folder`. Reading git's own pointer files spares every start a child process. */
export function gitCommonDirectory(folder: string): string | undefined {
  const marker = join(folder, ".git");
  const found = statSync(marker, { throwIfNoEntry: false });
  if (!found) return dirname(folder) === folder ? undefined : gitCommonDirectory(dirname(folder));
  if (found.isDirectory()) return marker;
  const gitDirectory = resolve(folder, readFileSync(marker, "utf8").replace("gitdir:", "").trim());
  const pointer = join(gitDirectory, "commondir");
  if (!statSync(pointer, { throwIfNoEntry: false })) return gitDirectory;
  return resolve(gitDirectory, readFileSync(pointer, "utf8").trim());
}

/** Whether a team was started in `folder`. A journal that git tracks came with a clone, and could name any command. */
function hasOwnJournal(folder: string): boolean {
  if (!existsSync(join(folder, OUTSIDE_GIT))) return false;
  try {
    const args = ["-c", "core.fsmonitor=", "ls-files", "--", ":(icase).crewline"];
    return execFileSync("git", args, { cwd: folder, stdio: "pipe", windowsHide: true }).length === 0;
  } catch {
    return false;
  }
}

/** A team that was started before `git init` keeps its journal, since running teammates know it by its path. */
function projectJournal(cwd: string): string {
  const git = gitCommonDirectory(cwd);
  if (!git) return join(cwd, OUTSIDE_GIT);
  let folder = cwd;
  for (; !existsSync(join(folder, ".git")); folder = dirname(folder)) {
    if (hasOwnJournal(folder)) return join(folder, OUTSIDE_GIT);
  }
  const inGit = join(git, "crewline", "journal.db");
  // From a linked worktree too, the place to look is the main checkout.
  const main = git === join(dirname(git), ".git") ? dirname(git) : folder;
  return !existsSync(inGit) && hasOwnJournal(main) ? join(main, OUTSIDE_GIT) : inGit;
}

/** A descriptor's URL has no password, but the shell that made it may. A supervisor started from here needs it too. */
function withShellsPassword(url: string): string {
  const { CREWLINE_JOURNAL: inShell = "" } = process.env;
  return withoutPassword(inShell) === url ? inShell : url;
}

/** The journal that is named, as an absolute path or a URL, or else the project's own. */
export function locateJournal(named: string | undefined, cwd: string): string {
  if (!named) return projectJournal(cwd);
  if (isPostgresUrl(named)) return withShellsPassword(named);
  // Taken for a path, a connection string of another form would put its password into file names and messages.
  if (!CONNECTION_STRING.test(named)) return resolve(cwd, named);
  const scheme = /^([a-z][a-z0-9+.:-]+):\/\//i.exec(named)?.[1];
  throw new Refusal(
    "INVALID_CONFIG",
    scheme ? `A journal cannot be a ${scheme}:// URL.` : "The journal is a connection string of an unknown form.",
    "Give a file path or a postgres:// URL.",
  );
}
