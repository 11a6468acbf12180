import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, rm, rmdir, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { Refusal } from "../team/refusal.ts";
import { type Checkout, exclusively, openCheckout, withLock } from "./checkout.ts";
import { attempt, commitOf, entries, git, headOf } from "./git.ts";
import { type Owner, readFarPlace, removeRecord, writeFarPlace, writeRecord } from "./record.ts";
import { refPart } from "./refs.ts";
import { claimWorktrees } from "./relocation.ts";
import type { FarPlace } from "./remote/protocol.ts";

/** Git's lock on a worktree until it is whole. One that still has it was left by a crash, and was never used. */
const PREPARING = "crewline is preparing it";

/** A worktree as git lists it. */
export interface Listed {
  path: string;
  head: string;
  /** The reason given, if git has it locked. */
  lock?: string;
}

export interface Worktree extends Owner, Omit<Listed, "head"> {
  branch: string;
}

/** An owner's worktree, with the person's checkout that it belongs to. */
export interface Workplace {
  project: Checkout;
  worktree: Checkout;
  owner: Owner;
  /** Set if its owner works on another host. This worktree is then a mirror of the one there. */
  far?: FarPlace;
}

export interface PreparedWorktree extends Pick<Worktree, "path" | "branch">, Workplace {
  /** The folder in it that matches the one it was asked from. */
  cwd: string;
  /** What a sandbox must allow, besides `cwd`, for `git commit` to work there. */
  writableRoots: string[];
  /** Whether this call made it. */
  isNew: boolean;
}

export function branchOf({ team, name }: Owner): string {
  return `crewline/${refPart(team)}/${name}`;
}

/** Every linked worktree of the repository. Git knows where they are, whichever HOME they were made under. */
export async function listAll({ root }: Checkout): Promise<Listed[]> {
  const records = (await git(root, ["worktree", "list", "--porcelain", "-z"])).split("\0\0").filter(Boolean);
  return records.slice(1).map((record) => {
    const field = (name: string): string | undefined =>
      entries(record)
        .find((each) => each.startsWith(name))
        ?.slice(name.length + 1);
    return { path: field("worktree") ?? "", head: field("HEAD") ?? "", lock: field("locked") };
  });
}

/** The owner of the worktree at this root, if it is one of Crewline's. */
export function ownerAt(root: string): Owner | undefined {
  const [, team, name] = /[\\/]crewline[\\/]worktrees[\\/][^\\/]+[\\/]([^\\/]+)[\\/]([^\\/]+)$/.exec(root) ?? [];
  return team && name ? { team, name } : undefined;
}

/** The worktrees of a team's members and workers. */
export async function listWorktrees(project: Checkout, team: string): Promise<Worktree[]> {
  return (await listAll(project)).flatMap(({ path, lock }) => {
    const owner = ownerAt(path);
    return owner?.team === team ? { ...owner, path: resolve(path), branch: branchOf(owner), lock } : [];
  });
}

export async function findWorktree(project: Checkout, { team, name }: Owner): Promise<Worktree | undefined> {
  return (await listWorktrees(project, team)).find((each) => each.name === name);
}

/** Opens a worktree, unless its pointers, which its owner can write, lead to another repository and its settings. */
export async function openWorktree(project: Checkout, path: string): Promise<Checkout> {
  const checkout = await openCheckout(path).catch(() => undefined);
  if (checkout?.commonDirectory === project.commonDirectory) return checkout;
  const cause = `${path} is no longer a worktree of ${project.root}.`;
  throw new Refusal("WORKTREE_BROKEN", cause, "Run `git worktree repair` there.");
}

/** Runs `work` while no other Crewline process reads this worktree's record or rewrites its files. */
export function withWorktreeLock<T>(
  { project, owner }: Omit<Workplace, "worktree">,
  work: () => Promise<T>,
): Promise<T> {
  return withLock(project, `worktree.${owner.team}.${owner.name}`, work);
}

/** Outside the project, where its tools do not scan it, `git status` does not list it and `git clean` cannot reach. */
export function folderFor({ commonDirectory }: Checkout, kind: "worktrees" | "scratch" | "remote", clone = 0): string {
  const home = resolve(process.env.XDG_DATA_HOME || join(homedir(), ".local", "share"), "crewline", kind);
  const label = basename(commonDirectory.replace(/[\\/]?\.git$/, ""));
  return join(
    home,
    `${label}-${createHash("sha256").update(`${commonDirectory}\0${clone}`).digest("hex").slice(0, 8)}`,
  );
}

/** An earlier clone in the same place may have left its worktrees. */
function freePath(project: Checkout, { team, name }: Owner): string {
  for (let clone = 0; ; clone++) {
    const path = join(folderFor(project, "worktrees", clone), team, name);
    if (!existsSync(path)) return path;
  }
}

/** Removes a worktree whatever it holds, and then the folders above it that are empty. The caller holds `exclusively`. */
export async function discard({ root }: Checkout, path: string): Promise<void> {
  await rm(path, { recursive: true, force: true }).catch(() => {});
  await attempt(root, ["worktree", "remove", "--force", "--force", path]);
  for (const folder of [dirname(path), dirname(dirname(path))]) await rmdir(folder).catch(() => {});
}

/** Adds a worktree of a branch or, with `--detach`, of a commit. The caller holds `exclusively`. */
export async function addWorktree(
  project: Checkout,
  path: string,
  what: string[],
  finish?: () => Promise<void>,
): Promise<void> {
  try {
    await git(project.root, ["worktree", "add", "--quiet", "--lock", "--reason", PREPARING, path, ...what]);
    await finish?.();
    await git(project.root, ["worktree", "unlock", path]);
  } catch (error) {
    await discard(project, path);
    throw error;
  }
}

export function isWhole({ path, lock }: Omit<Listed, "head">): boolean {
  return lock !== PREPARING && existsSync(path);
}

async function add(project: Checkout, owner: Owner): Promise<void> {
  const { root } = project;
  const branch = branchOf(owner);
  if (await commitOf(root, `refs/heads/${branch}`)) return addWorktree(project, freePath(project, owner), [branch]);
  const { commit } = await headOf(root);
  writeRecord(project, owner, { start: commit });
  // With an upstream, a teammate's `git push` could move the person's branch.
  await git(root, ["branch", "--no-track", branch, commit]);
  await addWorktree(project, freePath(project, owner), [branch]).catch(async (error) => {
    await removeBranch(project, owner);
    throw error;
  });
}

export async function removeBranch(project: Checkout, owner: Owner): Promise<void> {
  await attempt(project.root, ["branch", "-D", branchOf(owner)]);
  removeRecord(project, owner);
}

/** Git's objects, this worktree's index and the team's branches; not the hooks, the settings or the person's branches. */
async function writableRoots({ root, gitDirectory, commonDirectory }: Checkout, branch: string): Promise<string[]> {
  const branches = dirname(join("refs", "heads", branch));
  const shared = ["objects", "lfs", "reftable"].map((folder) => join(commonDirectory, folder)).filter(existsSync);
  if (existsSync(join(commonDirectory, "reftable"))) return [root, gitDirectory, ...shared];
  const [refs, logs] = [join(commonDirectory, branches), join(commonDirectory, "logs", branches)];
  for (const folder of [refs, logs]) await mkdir(folder, { recursive: true });
  // `git gc` removes a folder of branches once it has packed them, and the sandbox could not make it again.
  await writeFile(join(refs, ".keep"), "");
  return [root, gitDirectory, ...shared, refs, logs];
}

/** Gives `owner` its branch and directory, or finds those it had. If that fails, nothing new is left behind. */
export async function prepareWorktree(projectFolder: string, owner: Owner): Promise<PreparedWorktree> {
  const project = await openCheckout(projectFolder);
  await claimWorktrees(project);
  return exclusively(project, async () => {
    const before = await findWorktree(project, owner);
    const isNew = !before || !isWhole(before);
    if (isNew && before) await discard(project, before.path);
    // In a copy of the project, the folders on another host are still the original's.
    if (!before) writeFarPlace(project, owner, undefined);
    if (isNew) await add(project, owner);
    const found = isNew ? await findWorktree(project, owner) : before;
    if (!found) throw new Error(`Git does not list the worktree of ${owner.name}`);
    const { path, branch } = found;
    const worktree = await openWorktree(project, path);
    const cwd = resolve(path, project.prefix);
    await mkdir(cwd, { recursive: true });
    return {
      path,
      branch,
      project,
      worktree,
      owner,
      far: readFarPlace(project, owner),
      cwd,
      writableRoots: await writableRoots(worktree, branch),
      isNew,
    };
  });
}
