import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, rm, rmdir, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { Refusal } from "../team/refusal.ts";
import { type Checkout, exclusively, openCheckout } from "./checkout.ts";
import { attempt, branchAt, commitOf, entries, git } from "./git.ts";

/** Git's lock on a worktree until it is whole. One that still has it was left by a crash, and was never used. */
const PREPARING = "crewline is preparing it";

/** Whose worktree is meant. The name need not be a roster member's. */
export interface Owner {
  team: string;
  name: string;
}

export interface Worktree extends Owner {
  path: string;
  branch: string;
  /** The reason given, if git has it locked. */
  lock?: string;
}

export interface PreparedWorktree extends Worktree {
  /** The folder in it that matches the one it was asked from. */
  cwd: string;
  /** What a sandbox must allow, besides `cwd`, for `git commit` to work there. */
  writableRoots: string[];
  /** Whether this call made it. */
  isNew: boolean;
}

export function branchOf({ team, name }: Owner): string {
  // These are the dots that a team's name may have and a branch's may not.
  return `crewline/${team.replace(/\.(?=\.|lock$)/g, "+")}/${name}`;
}

/** Crewline's worktrees of this repository. Git knows where they are, whichever HOME they were made under. */
export async function listWorktrees({ root }: Checkout): Promise<Worktree[]> {
  const records = (await git(root, ["worktree", "list", "--porcelain", "-z"])).split("\0\0");
  return records.slice(1).flatMap((record) => {
    const [first = "", ...fields] = entries(record);
    const [, path, team, name] = /^worktree (.*\/crewline\/worktrees\/[^/]+\/([^/]+)\/([^/]+))$/s.exec(first) ?? [];
    if (!path || !team || !name) return [];
    const lock = fields.find((field) => field.startsWith("locked"))?.slice("locked ".length);
    return { team, name, path: resolve(path), branch: branchOf({ team, name }), lock };
  });
}

export async function findWorktree(project: Checkout, { team, name }: Owner): Promise<Worktree | undefined> {
  return (await listWorktrees(project)).find((each) => each.team === team && each.name === name);
}

/** Opens a worktree, unless its pointers, which its owner can write, lead to another repository and its settings. */
export async function openWorktree(project: Checkout, path: string): Promise<Checkout> {
  const checkout = await openCheckout(path).catch(() => undefined);
  if (checkout?.commonDirectory === project.commonDirectory) return checkout;
  const cause = `${path} is no longer a worktree of ${project.root}.`;
  throw new Refusal("WORKTREE_BROKEN", cause, "If the repository was moved, run `git worktree repair` in it.");
}

/** The branch that a worktree was started from, as it is now. Failing that, what the project has checked out. */
export async function trunkOf({ root }: Checkout, branch: string): Promise<string> {
  const trunk = (await commitOf(root, `${branch}@{upstream}`)) ?? (await commitOf(root, "HEAD"));
  if (trunk) return trunk;
  throw new Refusal("NOT_A_REPOSITORY", `${root} has no commit for a worktree to start from.`, "Make a first commit.");
}

/** Outside the project, where its tools do not scan it, `git status` does not list it and `git clean` cannot reach. */
function freePath({ commonDirectory }: Checkout, { team, name }: Owner): string {
  const home = resolve(process.env.XDG_DATA_HOME || join(homedir(), ".local", "share"), "crewline", "worktrees");
  const label = basename(commonDirectory.replace(/[\\/]?\.git$/, ""));
  for (let clone = 0; ; clone++) {
    // An earlier clone in the same place may have left its worktrees.
    const id = createHash("sha256").update(`${commonDirectory}\0${clone}`).digest("hex").slice(0, 8);
    const path = join(home, `${label}-${id}`, team, name);
    if (!existsSync(path)) return path;
  }
}

/** Removes the team's and the repository's folder once they are empty. */
export async function removeEmptyParents(path: string): Promise<void> {
  for (const folder of [dirname(path), dirname(dirname(path))]) await rmdir(folder).catch(() => {});
}

async function discard({ root }: Checkout, path: string): Promise<void> {
  await rm(path, { recursive: true, force: true }).catch(() => {});
  await attempt(root, ["worktree", "remove", "--force", "--force", path]);
  await removeEmptyParents(path);
}

async function add(project: Checkout, owner: Owner): Promise<void> {
  const { root } = project;
  const branch = branchOf(owner);
  const path = freePath(project, owner);
  const isNewBranch = !(await commitOf(root, `refs/heads/${branch}`));
  try {
    if (isNewBranch) {
      const start = await trunkOf(project, branch);
      const trunk = await branchAt(root);
      await git(root, ["branch", ...(trunk ? ["--track", branch, `refs/heads/${trunk}`] : [branch, start])]);
    }
    await git(root, ["worktree", "add", "--quiet", "--lock", "--reason", PREPARING, path, branch]);
    await git(root, ["worktree", "unlock", path]);
  } catch (error) {
    await discard(project, path);
    if (isNewBranch) await attempt(root, ["branch", "-D", branch]);
    throw error;
  }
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
  return exclusively(project, async () => {
    const before = await findWorktree(project, owner);
    const isNew = !before || before.lock === PREPARING || !existsSync(before.path);
    if (isNew && before) await discard(project, before.path);
    if (isNew) await add(project, owner);
    const worktree = await findWorktree(project, owner);
    if (!worktree) throw new Error(`Git does not list the worktree of ${owner.name}`);
    const checkout = await openWorktree(project, worktree.path);
    const cwd = resolve(worktree.path, project.prefix);
    await mkdir(cwd, { recursive: true });
    return { ...worktree, cwd, writableRoots: await writableRoots(checkout, worktree.branch), isNew };
  });
}
