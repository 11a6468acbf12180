import { cpSync, renameSync } from "node:fs";
import { join } from "node:path";
import { quitOperation } from "./checkout.ts";
import { changedFiles } from "./commits.ts";
import { git } from "./git.ts";
import { type WorktreeRecord, writeRecord } from "./record.ts";
import { setRef } from "./refs.ts";
import { push } from "./remote/near.ts";
import type { Snapshot } from "./snapshot.ts";
import { branchOf, type Workplace } from "./worktree.ts";

/**
 * Makes a worktree's files into the tree `to`, on its own branch at `head`, and returns those that changed.
 * Whatever differs from that commit ends up staged. The caller has the worktree's lock, and has saved what would be lost.
 */
export async function moveWorktree(
  place: Workplace,
  { tree: from, index }: Snapshot,
  to: string,
  record: WorktreeRecord,
  head = record.start,
): Promise<string[]> {
  const { project, worktree, owner, far } = place;
  const { root, gitDirectory } = worktree;
  const ref = `refs/heads/${branchOf(owner)}`;
  writeRecord(project, owner, { ...record, moving: { from, to } });
  if (far) await push({ ...place, far }, head, from, to);
  const files = from === to ? [] : await changedFiles(root, { base: from, commit: to });
  if (files.length > 0) {
    await git(root, ["read-tree", "--reset", "-u", "--no-sparse-checkout", from, to], {
      env: { GIT_INDEX_FILE: index },
    });
  }
  cpSync(index, `${index}-done`, { preserveTimestamps: true });
  renameSync(`${index}-done`, join(gitDirectory, "index"));
  quitOperation(worktree);
  // The owner may have switched to one of the person's branches, and that one must not move.
  await Promise.all([setRef(project, ref, head), git(root, ["symbolic-ref", "HEAD", ref])]);
  writeRecord(project, owner, record);
  return files;
}
