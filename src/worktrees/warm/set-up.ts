import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { runCommand } from "../../process/command.ts";
import { startReaper } from "../../process/reaper.ts";
import type { Confinement } from "../../process/sandbox/index.ts";
import { Refusal } from "../../team/refusal.ts";
import type { Settings } from "../../team/settings.ts";
import { excerpt } from "../../team/text.ts";
import type { Checkout } from "../checkout.ts";
import { git, statusOf } from "../git.ts";
import { holdsDependencies, parentsOf } from "./files.ts";
import { hashOf, LOCKFILES, trackedFiles } from "./lockfiles.ts";
import { portVariable } from "./ports.ts";
import { readWarmRecord, updateWarmRecord } from "./record.ts";

const PATHS_PER_CALL = 200;

export type SetUpSettings = Pick<Settings, "setup_command" | "setup_timeout_s">;

interface Stock {
  edited: Set<string>;
  /** Untracked and ignored. A folder stands for its files only if it is ignored or holds dependencies. */
  extra: Set<string>;
}

async function stockOf({ root }: Checkout): Promise<Stock> {
  const { uncommitted, untracked, ignored } = await statusOf(root, "all");
  const extra = [...untracked, ...ignored]
    .map((path) => path.replace(/\/$/, ""))
    .map((path) => parentsOf(path).find((folder) => holdsDependencies(join(root, folder))) ?? path);
  return { edited: new Set(uncommitted), extra: new Set(extra) };
}

/** Notes what the command has made, and undoes its edits to tracked files, which would pass for the task's work. */
async function takeStock(worktree: Checkout, before: Stock): Promise<void> {
  const { root } = worktree;
  const after = await stockOf(worktree);
  const known = new Set(readWarmRecord(worktree).made);
  // Dependencies that were there before are from a set-up that was killed.
  const isMade = (path: string): boolean =>
    known.has(path) || !before.extra.has(path) || holdsDependencies(join(root, path));
  updateWarmRecord(worktree, { made: [...after.extra].filter(isMade) });
  const edited = [...after.edited].filter((path) => !before.edited.has(path));
  while (edited.length > 0) await git(root, ["checkout-index", "--force", "--", ...edited.splice(0, PATHS_PER_CALL)]);
}

/** Runs the set-up command, unless it has passed here with the same lockfiles. */
export async function setUp(
  project: Checkout,
  worktree: Checkout,
  settings: SetUpSettings,
  confinement: Confinement | undefined,
  signal?: AbortSignal,
): Promise<void> {
  const { root } = worktree;
  const { setup_command: command, setup_timeout_s: seconds } = settings;
  const lockfiles = await trackedFiles(worktree, LOCKFILES);
  const { setUpFor, made } = readWarmRecord(worktree);
  const isGone = made.some((path) => /^(node_modules|\.?venv)$/.test(basename(path)) && !existsSync(join(root, path)));
  if (setUpFor === hashOf(worktree, lockfiles, command) && !isGone) return;
  updateWarmRecord(worktree, { setUpFor: undefined });
  const before = await stockOf(worktree);
  const cwd = [join(root, project.prefix), root].find(existsSync) ?? root;
  startReaper();
  const { failure, output } = await runCommand({
    command,
    cwd,
    seconds,
    confinement,
    env: portVariable(worktree),
    signal,
  });
  await takeStock(worktree, before);
  if (!failure) return updateWarmRecord(worktree, { setUpFor: hashOf(worktree, lockfiles, command) });
  signal?.throwIfAborted();
  throw new Refusal(
    "SETUP_FAILED",
    `The set-up command, \`${excerpt(command, 200)}\`, ${failure}.`,
    `Fix the cause, or ask the person to change setup_command.${output && ` Its output ends:\n${output}`}`,
  );
}
