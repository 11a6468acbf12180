import { randomUUID } from "node:crypto";
import { existsSync, lstatSync, readdirSync } from "node:fs";
import { cp, rm } from "node:fs/promises";
import { join } from "node:path";
import { isSandboxFile } from "../process/sandbox-files.ts";
import { unique } from "../team/text.ts";
import type { Checkout } from "./checkout.ts";
import { dependencyFolder, generatedPart, isWithin, looksLikeSource } from "./file-kinds.ts";
import { asEntries, attempt, entries, type GitOptions, git, statusOf } from "./git.ts";
import { broughtIn } from "./warm/index.ts";

/** What a worktree holds at one moment, whatever its owner has committed or staged. */
export interface Snapshot {
  tree: string;
  /** An index file that matches `tree`. It lasts as long as the snapshot is in use. */
  index: string;
  /** Folders whose work no commit of this repository can hold: submodules, and repositories of their own. */
  stranded: string[];
  /** Submodules that are checked out. Their commits may exist nowhere else. */
  submodules: string[];
  /** Folders of installed packages that git does not ignore. They are not in `tree`. */
  dependencies: string[];
  /** Ignored files that look like source, and that the person's checkout lacks. */
  hiddenSource: string[];
  /** Other ignored paths, less dependencies, build output and what Crewline brought in. */
  ignored: string[];
}

export interface SnapshotOptions {
  /** Paths to take even if they are ignored or look like dependencies. */
  include?: readonly string[];
  /** Take `hiddenSource` too. */
  includeHidden?: boolean;
}

function filesIn(root: string, path: string): string[] {
  if (!path.endsWith("/")) return [path];
  if (generatedPart(path) || /(^|\/)\./.test(path)) return [];
  return readdirSync(join(root, path), { withFileTypes: true }).flatMap((entry) =>
    filesIn(root, path + entry.name + (entry.isDirectory() ? "/" : "")),
  );
}

/**
 * Whether a submodule's folder holds anything but a clean checkout. It is compared by this repository's git, since the
 * submodule's own would run the filters in a config that a sandboxed teammate can write.
 */
async function hasOwnWork({ root, gitDirectory }: Checkout, path: string, index: string): Promise<boolean> {
  const folder = join(root, path);
  if (!lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) return false;
  if (!existsSync(join(folder, ".git"))) return readdirSync(folder).length > 0;
  const found = await attempt(folder, ["rev-parse", "--path-format=absolute", "--git-path", "objects", "HEAD"]);
  const [objects = "", head = ""] = found.stdout.split("\n");
  if (found.code !== 0) return true;
  const env = { GIT_DIR: gitDirectory, GIT_WORK_TREE: folder, GIT_INDEX_FILE: index, GIT_OBJECT_DIRECTORY: objects };
  try {
    await git(folder, ["read-tree", head], { env });
    return (await git(folder, ["ls-files", "--modified", "--others", "--exclude-standard"], { env })) !== "";
  } finally {
    await rm(index, { force: true });
  }
}

async function updateIndex(root: string, flags: string[], paths: readonly string[], own: GitOptions): Promise<void> {
  if (paths.length > 0)
    await git(root, ["update-index", ...flags, "-z", "--stdin"], { ...own, input: asEntries(paths) });
}

/** Lists the submodules, and makes git look again at files that it was told not to watch. */
async function prepareIndex(root: string, own: GitOptions): Promise<string[]> {
  const listing = `\0${await git(root, ["ls-files", "--stage", "-v", "-z"], own)}`;
  const pathsLike = (start: string): string[] =>
    [...listing.matchAll(new RegExp(`\0${start}[^\t]*\t([^\0]*)`, "g"))].map(([, path = ""]) => path);
  const unwatched = pathsLike("[a-zS] ").filter((path) => existsSync(join(root, path)));
  for (const flag of ["--no-assume-unchanged", "--no-skip-worktree"]) await updateIndex(root, [flag], unwatched, own);
  return pathsLike(". 160000 ");
}

async function take(
  project: Checkout,
  worktree: Checkout,
  index: string,
  { include = [], includeHidden }: SnapshotOptions,
): Promise<Snapshot> {
  const { root } = worktree;
  const own = { env: { GIT_INDEX_FILE: index, GIT_OPTIONAL_LOCKS: "1" } };
  // Git goes by the index's own date to notice an edit made in the same instant.
  await cp(join(worktree.gitDirectory, "index"), index, { preserveTimestamps: true });
  const submodules = await prepareIndex(root, own);
  const status = await statusOf(root, "all", own);

  const brought = broughtIn(worktree);
  const isAuthors = (path: string): boolean => !isWithin(path, brought) && !isSandboxFile(root, path);
  const untracked = status.untracked.filter(isAuthors);
  const isDependency = (path: string): boolean => dependencyFolder(path) !== undefined && !isWithin(path, include);
  const kept = untracked.filter((path) => !isDependency(path));
  const ignored = status.ignored.filter((path) => isAuthors(path) && !generatedPart(path));
  const hiddenSource = ignored
    .flatMap((path) => filesIn(root, path))
    .filter((path) => looksLikeSource(path) && !isWithin(path, include) && !existsSync(join(project.root, path)));

  const ignoredRoots = status.ignored.map((path) => path.replace(/\/$/, ""));
  const wanted = include.filter(
    (path) => isWithin(path, ignoredRoots) || ignoredRoots.some((each) => isWithin(each, [path])),
  );
  const forced = wanted.length > 0 ? await git(root, ["ls-files", "--others", "-z", "--", ...wanted], own) : "";
  const added = [...kept, ...entries(forced), ...(includeHidden ? hiddenSource : [])];
  const files = [...status.uncommitted, ...added.filter((path) => !path.endsWith("/"))];
  await updateIndex(root, ["--add", "--remove", "--replace"], files, own);

  const stranded = added.filter((path) => path.endsWith("/")).map((path) => path.slice(0, -1));
  for (const path of submodules) if (await hasOwnWork(worktree, path, `${index}-submodule`)) stranded.push(path);
  const checkedOut = submodules.filter((path) => !stranded.includes(path) && existsSync(join(root, path, ".git")));
  const dependencies = unique(untracked.filter(isDependency).flatMap((path) => dependencyFolder(path) ?? []));
  return {
    tree: await git(root, ["write-tree"], own),
    index,
    stranded,
    submodules: checkedOut,
    dependencies,
    hiddenSource,
    ignored,
  };
}

/** Takes a snapshot for `use`. The worktree's files, index and branch stay as they are. */
export async function withSnapshot<T>(
  { project, worktree }: { project: Checkout; worktree: Checkout },
  options: SnapshotOptions,
  use: (snapshot: Snapshot) => T | Promise<T>,
): Promise<T> {
  const index = join(worktree.gitDirectory, `index-${randomUUID()}`);
  try {
    return await use(await take(project, worktree, index, options));
  } finally {
    await rm(index, { force: true });
  }
}

/** A tree, or a commit's, without these files. */
export async function treeWithout(
  { root, gitDirectory }: Checkout,
  tree: string,
  paths: readonly string[],
): Promise<string> {
  const own = { env: { GIT_INDEX_FILE: join(gitDirectory, `index-${randomUUID()}`) } };
  try {
    await git(root, ["read-tree", tree], own);
    await updateIndex(root, ["--force-remove"], paths, own);
    return await git(root, ["write-tree"], own);
  } finally {
    await rm(own.env.GIT_INDEX_FILE, { force: true });
  }
}
