import { randomBytes } from "node:crypto";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { withFileLock } from "../system/file-locks.ts";
import { replaceFile } from "../system/files.ts";
import { Refusal } from "../team/refusal.ts";
import { excerpt } from "../team/text.ts";
import { attempt } from "./git.ts";

/** A working tree of a repository: the person's, or a teammate's. */
export interface Checkout {
  root: string;
  /** Its own index and HEAD. */
  gitDirectory: string;
  /** What all checkouts of the repository share. */
  commonDirectory: string;
  /** The way from the root to the folder that it was opened in. */
  prefix: string;
}

const UNFINISHED = {
  MERGE_HEAD: "merge",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
  BISECT_LOG: "bisect",
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
};

export async function openCheckout(cwd: string): Promise<Checkout> {
  const questions = ["--show-toplevel", "--absolute-git-dir", "--git-common-dir", "--show-prefix"];
  const { code, stdout, stderr } = await attempt(cwd, ["rev-parse", "--path-format=absolute", ...questions]);
  if (code !== 0) {
    const cause = `Worktrees need a git checkout, and git cannot use ${cwd} (${excerpt(stderr, 300)}).`;
    throw new Refusal("NOT_A_REPOSITORY", cause, "Work in a repository that has a commit, or without isolation.");
  }
  const [root = "", own = "", common = "", prefix = ""] = stdout.split("\n");
  return { root: resolve(root), gitDirectory: resolve(own), commonDirectory: resolve(common), prefix };
}

/** The git operation that someone began here and has not finished. */
export function unfinishedOperation({ gitDirectory }: Checkout): string | undefined {
  return Object.entries(UNFINISHED).find(([marker]) => existsSync(join(gitDirectory, marker)))?.[1];
}

/** Forgets such an operation, as its `--quit` would. */
export function quitOperation({ gitDirectory }: Checkout): void {
  for (const marker of [...Object.keys(UNFINISHED), "sequencer"]) {
    rmSync(join(gitDirectory, marker), { recursive: true, force: true });
  }
}

export function requireSettled(checkout: Checkout): void {
  const operation = unfinishedOperation(checkout);
  if (!operation) return;
  throw new Refusal("GIT_BUSY", `A git ${operation} is under way in ${checkout.root}.`, "Finish or abort it first.");
}

/** Runs `work` while no other Crewline process has this repository's lock of that name. It cannot be nested. */
export function withLock<T>({ commonDirectory }: Checkout, name: string, work: () => Promise<T>): Promise<T> {
  return withFileLock(join(commonDirectory, "crewline", "locks"), name, work);
}

/** For adding and removing worktrees. Git fails, instead of waiting, when it meets one that another is still adding. */
export function exclusively<T>(project: Checkout, work: () => Promise<T>): Promise<T> {
  return withLock(project, "worktrees", work);
}

/** Names a repository in the journal. Unlike a path, it is the same after a move and for each of its checkouts. */
export async function repositoryId(project: Checkout): Promise<string> {
  const path = join(project.commonDirectory, "crewline", "repository-id");
  if (!existsSync(path)) {
    await withLock(project, "repository-id", async () => {
      if (!existsSync(path)) replaceFile(path, randomBytes(6).toString("hex"));
    });
  }
  return readFileSync(path, "utf8");
}
