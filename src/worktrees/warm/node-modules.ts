import { existsSync, readdirSync, readlinkSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { cp, rm } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, posix, relative, resolve, sep } from "node:path";
import { runCommand } from "../../process/command.ts";
import { startReaper } from "../../process/reaper.ts";
import { Refusal } from "../../team/refusal.ts";
import type { Checkout } from "../checkout.ts";
import { stampOf, staysInside } from "./files.ts";
import { hashOf, NODE_LOCKFILES, trackedFiles } from "./lockfiles.ts";
import { readWarmRecord, updateWarmRecord } from "./record.ts";

/** What npm, pnpm and Yarn write at the end of each install. */
const INSTALL_RECORDS = [".package-lock.json", ".modules.yaml", ".yarn-state.yml", ".yarn-integrity"];

/** These share the blocks where the file system can, and are several times as fast as Node's own copy. */
const COPY: Partial<Record<NodeJS.Platform, string[]>> = {
  linux: ["cp", "-RP", "--preserve=mode,timestamps", "--reflink=auto"],
  darwin: ["/bin/cp", "-RPpc"],
};

function* linksIn(folder: string): Generator<string> {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    if (entry.isSymbolicLink()) yield join(folder, entry.name);
    else if (entry.isDirectory()) yield* linksIn(join(folder, entry.name));
  }
}

/** The place in `to` that matches the place of `path` in `from`, if it is in there. */
function moved(path: string, from: string, to: string): string | undefined {
  const way = relative(from, path);
  return way.split(sep)[0] === ".." || isAbsolute(way) ? undefined : join(to, way);
}

async function clone(
  project: Checkout,
  worktree: Checkout,
  path: string,
  seconds: number,
  signal?: AbortSignal,
): Promise<void> {
  const [source, target] = [realpathSync(join(project.root, path)), join(worktree.root, path)];
  await rm(target, { recursive: true, force: true });
  const copy = COPY[process.platform];
  if (copy) {
    startReaper();
    const { failure, output } = await runCommand({
      command: [...copy, source, target],
      cwd: worktree.root,
      seconds,
      signal,
    });
    signal?.throwIfAborted();
    if (failure)
      throw new Refusal(
        "SETUP_FAILED",
        `Copying ${source} ${failure}.`,
        `Fix the cause, or ask the person for a setup_command.\n${output}`,
      );
  } else await cp(source, target, { recursive: true, verbatimSymlinks: true });
  // A link to one of the project's own packages must lead to the worktree's, or tests would run the person's code.
  for (const link of linksIn(target)) {
    const text = readlinkSync(link);
    const original = resolve(source, relative(target, dirname(link)), text);
    const wanted = moved(original, source, target) ?? moved(original, project.root, worktree.root) ?? original;
    if (resolve(dirname(link), text) === wanted) continue;
    rmSync(link);
    symlinkSync(wanted, link, "junction");
  }
}

/**
 * Gives the worktree its own copy of each of the project's node_modules, and a new one after the person has installed
 * from the same lockfiles. Returns whether the copies fit the worktree's lockfiles.
 */
export async function cloneNodeModules(
  project: Checkout,
  worktree: Checkout,
  seconds: number,
  signal?: AbortSignal,
): Promise<boolean> {
  const tracked = await trackedFiles(worktree, ["package.json", ...NODE_LOCKFILES]);
  const folders = [...new Set([".", ...tracked.map(posix.dirname)])]
    .map((folder) => posix.join(folder, "node_modules"))
    .filter((path) => existsSync(join(project.root, path)) && existsSync(join(worktree.root, dirname(path))))
    .filter((path) => staysInside(worktree.root, path));
  if (folders.length === 0) return true;
  const lockfiles = tracked.filter((path) => basename(path) !== "package.json");
  const [needed, installed] = [hashOf(worktree, lockfiles), hashOf(project, lockfiles)];
  const clones = new Map(readWarmRecord(worktree).cloned.map((each) => [each.path, each]));
  const install = folders
    .flatMap((path) => INSTALL_RECORDS.map((name) => stampOf(join(project.root, path, name)) ?? ""))
    .join("");
  for (const path of folders) {
    const known = clones.get(path);
    const isStale = known && (known.install === undefined || (known.install !== install && needed === installed));
    if (stampOf(join(worktree.root, path)) && !isStale) continue;
    updateWarmRecord(worktree, { cloned: [...clones.set(path, { path }).values()] });
    await clone(project, worktree, path, seconds, signal);
    updateWarmRecord(worktree, { cloned: [...clones.set(path, { path, install }).values()], clonedFor: installed });
  }
  return (readWarmRecord(worktree).clonedFor ?? needed) === needed;
}
