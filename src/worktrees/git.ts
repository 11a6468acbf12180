import { spawn } from "node:child_process";
import { once } from "node:events";
import { devNull } from "node:os";
import { buffer, text } from "node:stream/consumers";
import { messageOf, Refusal } from "../team/refusal.ts";
import { excerpt, unique } from "../team/text.ts";

/** Git sets these for its hooks. Inherited, they would aim every command at that repository and index. */
const LOCATION = /^GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY|PREFIX)$/;
const CONFIG = [
  // A hook can be a file in the tree, which a sandboxed teammate may have written, and this process has no sandbox.
  `core.hooksPath=${devNull}`,
  "core.fsmonitor=false",
  "submodule.recurse=false",
  "core.quotePath=false",
  // The journal names commits, so they must be on disk before it does.
  "core.fsync=objects,reference",
];
/** The commands used here that write a ref or an index, which is when git looks for hooks. */
const RUNS_HOOKS =
  /^(add|branch|checkout-index|fetch|merge|push|read-tree|restore|status|symbolic-ref|update-index|update-ref|worktree|write-tree)$/;
const USAGE_ERROR = 129;
const INSTALL_GIT = "Install git 2.38 or later.";

export interface GitOptions {
  env?: Record<string, string>;
  input?: string | Buffer;
  /** For output that is not text. */
  encoding?: "base64";
  /** Ends git, and the filters that it runs. With a signal, git is out of reach of the terminal's Ctrl-C. */
  signal?: AbortSignal;
}

interface GitResult {
  code: number;
  stdout: string;
  stderr: string;
}

function failure(args: readonly string[], cause: string, nextStep = "Put that right and try again."): Refusal {
  return new Refusal("GIT_FAILED", `git ${args[0]} failed: ${excerpt(cause, 600).replace(/\.$/, "")}.`, nextStep);
}

let version: string | undefined;

/** From 2.54 a hook can be defined in the config, where `core.hooksPath` does not reach it. Each is turned off by name. */
async function configuredHooksOff(cwd: string): Promise<string[]> {
  version ??= await git(".", ["version"]);
  if (/^git version 2\.([34]\d|5[0-3])\./.test(version)) return [];
  const { stdout } = await attempt(cwd, ["config", "-z", "--name-only", "--get-regexp", "^hook\\..*\\.event$"]);
  return unique(entries(stdout)).map((key) => `--config-env=${key.replace(/event$/, "enabled")}=CREWLINE_FALSE`);
}

/** Runs git where its exit code is an answer. */
export async function attempt(cwd: string, args: readonly string[], options: GitOptions = {}): Promise<GitResult> {
  const { input, signal } = options;
  const inherited = Object.entries(process.env).filter(([name]) => !LOCATION.test(name));
  // Without optional locks, `git status` leaves the person's index alone.
  const own = {
    GIT_OPTIONAL_LOCKS: "0",
    GIT_TERMINAL_PROMPT: "0",
    GIT_LITERAL_PATHSPECS: "1",
    CREWLINE_FALSE: "false",
  };
  const hooksOff = RUNS_HOOKS.test(args[0] ?? "") ? await configuredHooksOff(cwd) : [];
  const detached = signal !== undefined && process.platform !== "win32";
  const child = spawn("git", ["-C", cwd, ...CONFIG.flatMap((setting) => ["-c", setting]), ...hooksOff, ...args], {
    env: { ...Object.fromEntries(inherited), ...own, ...options.env },
    detached,
    windowsHide: true,
  });
  // Out of file descriptors, the child has no streams either.
  if (child.pid === undefined) {
    const [error] = await once(child, "error");
    throw failure(args, messageOf(error), error.code === "ENOENT" ? INSTALL_GIT : undefined);
  }
  const end = (): unknown => child.pid && child.exitCode === null && process.kill(detached ? -child.pid : child.pid);
  signal?.addEventListener("abort", end);
  child.stdin.on("error", () => {}).end(input);
  const [[code], stdout, stderr] = await Promise.all([
    once(child, "exit"),
    buffer(child.stdout),
    text(child.stderr),
  ]).finally(() => signal?.removeEventListener("abort", end));
  if (code === USAGE_ERROR) throw failure(args, stderr.split("\n")[0] ?? "", INSTALL_GIT);
  if (code === null) throw failure(args, "it was interrupted", "Try again.");
  return { code, stdout: stdout.toString(options.encoding), stderr };
}

/** Runs git and returns what it printed, less the last line break. */
export async function git(cwd: string, args: readonly string[], options?: GitOptions): Promise<string> {
  const { code, stdout, stderr } = await attempt(cwd, args, options);
  if (code !== 0) throw failure(args, stderr || stdout);
  return stdout.replace(/\n$/, "");
}

/** The entries of output made with `-z`. */
export function entries(output: string): string[] {
  return output.split("\0").filter(Boolean);
}

/** Input for a command that reads with `-z`. */
export function asEntries(items: readonly string[]): string {
  return items.map((item) => `${item}\0`).join("");
}

/** The commit that `revision` names, if there is one. */
export async function commitOf(cwd: string, revision: string): Promise<string | undefined> {
  const { stdout } = await attempt(cwd, ["rev-parse", "-q", "--verify", "--end-of-options", `${revision}^{commit}`]);
  return stdout.trim() || undefined;
}

export async function isBranchName(cwd: string, name: string): Promise<boolean> {
  return (await attempt(cwd, ["check-ref-format", `refs/heads/${name}`])).code === 0;
}

export function treeOf(cwd: string, commit: string): Promise<string> {
  return git(cwd, ["rev-parse", "--verify", `${commit}^{tree}`]);
}

export interface Head {
  commit: string;
  /** The branch that is checked out, or `HEAD` if none is. */
  branch: string;
}

export async function headOf(cwd: string): Promise<Head> {
  const { code, stdout } = await attempt(cwd, ["rev-parse", "HEAD", "--symbolic-full-name", "HEAD"]);
  const [commit = "", name = ""] = stdout.split("\n");
  if (code === 0) return { commit, branch: name.replace(/^refs\/heads\//, "") };
  throw new Refusal("NOT_A_REPOSITORY", `${cwd} has no commit for a worktree to start from.`, "Make a first commit.");
}

export async function contains(cwd: string, commit: string, ancestor: string): Promise<boolean> {
  return (await attempt(cwd, ["merge-base", "--is-ancestor", ancestor, commit])).code === 0;
}

/** What a checkout holds beyond its commit. A folder that is listed as a whole ends in a slash. */
export interface Status {
  uncommitted: string[];
  untracked: string[];
  ignored: string[];
}

/** It shows what the owner's settings would hide, and never looks inside a submodule, whose config could run a filter. */
export async function statusOf(cwd: string, untracked: "normal" | "all", options?: GitOptions): Promise<Status> {
  const flags = ["--no-renames", `--untracked-files=${untracked}`, "--ignored=matching", "--ignore-submodules=dirty"];
  const status: Status = { uncommitted: [], untracked: [], ignored: [] };
  for (const entry of entries(await git(cwd, ["status", "--porcelain", "-z", ...flags], options))) {
    status[entry[0] === "?" ? "untracked" : entry[0] === "!" ? "ignored" : "uncommitted"].push(entry.slice(3));
  }
  return status;
}

/** Uncommitted and untracked paths. */
export async function editsIn(cwd: string): Promise<string[]> {
  const { uncommitted, untracked } = await statusOf(cwd, "normal");
  return [...uncommitted, ...untracked];
}
