import { readFileSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { LIMITS } from "../team/limits.ts";
import { Refusal } from "../team/refusal.ts";
import { quote } from "../team/text.ts";

export const DEFAULT_TEAM = "main";

/** Also one whose scheme is mistyped or left out. A drive letter is no user name. */
const CONNECTION_STRING = /:\/\/|\bpassword\s*=|^\s*postgres(ql)?:|^[^:]{2,}:[^/\\]*@/i;

export function isPostgresUrl(journal: string): boolean {
  return /^postgres(ql)?:\/\//i.test(journal);
}

/** The files on this host that hold a journal. */
export function journalFiles(journal: string): string[] {
  return isPostgresUrl(journal) ? [] : ["", "-wal", "-shm"].map((end) => journal + end);
}

/** A journal's location with no password in it. */
export function showJournal(journal: string): string {
  if (!isPostgresUrl(journal)) return journal;
  return journal.replace(/(:\/\/[^:/]*):.*@/s, "$1@").replace(/([?&](?:ssl)?password=)[^&]*/gi, "$1***");
}

export function checkTeamName(team: string): void {
  if (team.length <= LIMITS.name && /^[a-z0-9][a-z0-9._-]*$/.test(team)) return;
  const nextStep = `Use up to ${LIMITS.name} lower-case letters, digits, dots, hyphens and underscores.`;
  throw new Refusal("INVALID_CONFIG", `${quote(team)} is not a team name.`, nextStep);
}

/** Git's common directory for `folder`. Reading git's own pointer files spares every start a child process. */
function gitCommonDirectory(folder: string): string | undefined {
  const marker = join(folder, ".git");
  const found = statSync(marker, { throwIfNoEntry: false });
  if (!found) return dirname(folder) === folder ? undefined : gitCommonDirectory(dirname(folder));
  if (found.isDirectory()) return marker;
  const gitDirectory = resolve(folder, readFileSync(marker, "utf8").replace("gitdir:", "").trim());
  const pointer = join(gitDirectory, "commondir");
  if (!statSync(pointer, { throwIfNoEntry: false })) return gitDirectory;
  return resolve(gitDirectory, readFileSync(pointer, "utf8").trim());
}

/** The journal that is named, as an absolute path or a URL, or else the project's own. */
export function locateJournal(named: string | undefined, cwd: string): string {
  if (!named) {
    const git = gitCommonDirectory(cwd);
    return git ? join(git, "crewline", "journal.db") : join(cwd, ".crewline", "journal.db");
  }
  if (isPostgresUrl(named)) return named;
  // Taken for a path, a connection string of another form would put its password into file names and messages.
  if (!CONNECTION_STRING.test(named)) return resolve(cwd, named);
  const scheme = /^([a-z][a-z0-9+.:-]+):\/\//i.exec(named)?.[1];
  throw new Refusal(
    "INVALID_CONFIG",
    scheme ? `A journal cannot be a ${scheme}:// URL.` : "The journal is a connection string of an unknown form.",
    "Give a file path or a postgres:// URL.",
  );
}
