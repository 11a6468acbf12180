// Worktrees of Crewline's own, for the check and for reviewers. They are kept warm, and hold nobody's work.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { FileLocks } from "../system/file-locks.ts";
import { type Checkout, exclusively } from "./checkout.ts";
import type { Delta } from "./commits.ts";
import { git } from "./git.ts";
import { broughtIn } from "./warm/index.ts";
import { addWorktree, discard, folderFor, isWhole, type Listed, listAll, openWorktree } from "./worktree.ts";

/** A reviewer's sandbox is told of this folder when it starts. Its copies lie in it. */
export function reviewFolder(project: Checkout, team: string, member: string): string {
  return join(folderFor(project, "scratch"), team, `review-${member}`);
}

export async function listScratch(project: Checkout, team: string): Promise<Listed[]> {
  return (await listAll(project)).filter(
    ({ path }) => /\/crewline\/scratch\/[^/]+\/([^/]+)\//.exec(path)?.[1] === team,
  );
}

/** Makes the worktree at `path` hold exactly a change's commit, and what set-up has brought in. */
export async function checkOutClean(project: Checkout, path: string, { base, commit }: Delta): Promise<Checkout> {
  const known = (await listAll(project)).find((each) => join(each.path) === path);
  let checkout = known && isWhole(known) ? await openWorktree(project, path).catch(() => undefined) : undefined;
  checkout ??= await exclusively(project, async () => {
    await discard(project, path);
    await addWorktree(project, path, ["--detach", base]);
    return openWorktree(project, path);
  });
  await makeClean(checkout, commit);
  return checkout;
}

export async function makeClean(checkout: Checkout, commit: string): Promise<void> {
  const { root: path } = checkout;
  for (const name of ["index.lock", "HEAD.lock"]) rmSync(join(checkout.gitDirectory, name), { force: true });
  const spared = broughtIn(checkout).map((each) => `--exclude=/${each.replace(/[\\*?[ ]/g, "\\$&")}`);
  // In a sparse checkout, this also writes the changed files that lie outside the cone.
  await git(path, ["read-tree", "--reset", "-u", "--no-sparse-checkout", commit]);
  await Promise.all([
    git(path, ["update-ref", "--no-deref", "HEAD", commit]),
    git(path, ["clean", "-ffdxq", ...spared]),
  ]);
}

/** Lends the first worktree for checks that nobody is using. There are as many as have ever been needed at once. */
export async function withCheckFolder<T>(
  project: Checkout,
  team: string,
  use: (path: string) => Promise<T>,
): Promise<T> {
  const locks = new FileLocks(join(project.commonDirectory, "crewline", "locks"));
  try {
    let number = 1;
    while (!(await locks.take(`check.${team}.${number}`))) number++;
    return await use(join(folderFor(project, "scratch"), team, `check-${number}`));
  } finally {
    locks.close();
  }
}
