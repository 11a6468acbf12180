import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";
import { Refusal } from "../team/refusal.ts";
import { excerpt } from "../team/text.ts";

const MAX_OUTPUT_BYTES = 64 * 1024 * 1024;

/** Git sets these for its hooks. Inherited, they would aim every command at that repository and index. */
const LOCATION = /^GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY|PREFIX)$/;

/** A hook can be a file in the tree, which a sandboxed teammate may have written, and this process has no sandbox. */
const CONFIG = [`core.hooksPath=${devNull}`, "core.fsmonitor=false", "submodule.recurse=false", "core.quotePath=false"];

const USAGE_ERROR = 129;
const INSTALL_GIT = "Install git 2.38 or later.";

type Env = Record<string, string>;

interface GitResult {
  code: number;
  stdout: string;
  stderr: string;
}

function failure(args: readonly string[], cause: string, nextStep = "Put that right and try again."): Refusal {
  return new Refusal("GIT_FAILED", `git ${args[0]} failed: ${excerpt(cause, 600).replace(/\.$/, "")}.`, nextStep);
}

/** Runs git where its exit code is an answer. */
export function attempt(cwd: string, args: readonly string[], extra: Env = {}): Promise<GitResult> {
  const inherited = Object.entries(process.env).filter(([name]) => !LOCATION.test(name));
  // Without optional locks, `git status` leaves the person's index alone.
  const env = { ...Object.fromEntries(inherited), GIT_OPTIONAL_LOCKS: "0", GIT_TERMINAL_PROMPT: "0", ...extra };
  const argv = ["-C", cwd, ...CONFIG.flatMap((setting) => ["-c", setting]), ...args];
  return new Promise((resolve, reject) => {
    execFile("git", argv, { env, maxBuffer: MAX_OUTPUT_BYTES, windowsHide: true }, (error, stdout, stderr) => {
      const code = error ? error.code : 0;
      if (code === USAGE_ERROR) reject(failure(args, stderr.split("\n")[0] ?? "", INSTALL_GIT));
      else if (typeof code === "number") resolve({ code, stdout, stderr });
      else reject(failure(args, error?.message ?? "", code === "ENOENT" ? INSTALL_GIT : undefined));
    }).stdin?.end();
  });
}

/** Runs git and returns what it printed, less the last line break. */
export async function git(cwd: string, args: readonly string[], env?: Env): Promise<string> {
  const { code, stdout, stderr } = await attempt(cwd, args, env);
  if (code !== 0) throw failure(args, stderr || stdout);
  return stdout.replace(/\n$/, "");
}

/** The entries of output made with `-z`. */
export function entries(output: string): string[] {
  return output.split("\0").filter(Boolean);
}

/** The commit that `revision` names, if there is one. */
export async function commitOf(cwd: string, revision: string): Promise<string | undefined> {
  const { stdout } = await attempt(cwd, ["rev-parse", "-q", "--verify", "--end-of-options", `${revision}^{commit}`]);
  return stdout.trim() || undefined;
}

export function headOf(cwd: string): Promise<string> {
  return git(cwd, ["rev-parse", "--verify", "HEAD"]);
}

/** The branch that is checked out, unless HEAD is detached. */
export async function branchAt(cwd: string): Promise<string | undefined> {
  return (await git(cwd, ["branch", "--show-current"])) || undefined;
}

export async function contains(cwd: string, commit: string, ancestor: string): Promise<boolean> {
  return (await attempt(cwd, ["merge-base", "--is-ancestor", ancestor, commit])).code === 0;
}

/**
 * Tracked folders that are repositories of their own. Git must never look inside one: it would run the filters in that
 * repository's config, which a sandboxed teammate can write.
 */
export async function nestedRepositories(root: string): Promise<string[]> {
  return entries(await git(root, ["ls-files", "--stage", "-z"]))
    .flatMap((entry) => /^160000 [^\t]*\t(.*)$/s.exec(entry)?.[1] ?? [])
    .filter((path) => existsSync(join(root, path, ".git")));
}

export interface Changes {
  uncommitted: string[];
  untracked: string[];
  ignored: string[];
}

/** What a checkout holds beyond its commit, whatever its owner's settings hide. */
export async function changesIn(cwd: string): Promise<Changes> {
  const flags = ["--no-renames", "--untracked-files=normal", "--ignored=matching", "--ignore-submodules=dirty"];
  const changes: Changes = { uncommitted: [], untracked: [], ignored: [] };
  for (const entry of entries(await git(cwd, ["status", "--porcelain", "-z", ...flags]))) {
    changes[entry[0] === "?" ? "untracked" : entry[0] === "!" ? "ignored" : "uncommitted"].push(entry.slice(3));
  }
  return changes;
}

/** Uncommitted and untracked paths. A folder that is new as a whole ends in a slash. */
export async function editsIn(cwd: string): Promise<string[]> {
  const { uncommitted, untracked } = await changesIn(cwd);
  return [...uncommitted, ...untracked];
}
