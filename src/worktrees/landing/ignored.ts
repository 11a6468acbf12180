import { cpSync, lstatSync } from "node:fs";
import { join } from "node:path";
import { listWorktrees } from "../worktree.ts";
import { peekContents } from "./contents.ts";
import { type Site, workplaceIn } from "./site.ts";

function canBeCopied(path: string): boolean {
  const found = lstatSync(path);
  return found.isFile() || found.isDirectory() || found.isSymbolicLink();
}

/**
 * Copies each worktree's ignored files, which no commit holds, to `folder`/OWNER. Dependencies and build output are left
 * out. Resolves to whether there were any.
 */
export async function copyIgnoredFiles(site: Site, folder: string): Promise<boolean> {
  let hasCopied = false;
  for (const { name } of await listWorktrees(site.project, site.team.name)) {
    const place = await workplaceIn(site, name);
    if (!place) continue;
    for (const path of await peekContents({ ...site, ...place }, {}, ({ snapshot }) => snapshot.ignored)) {
      const options = { recursive: true, verbatimSymlinks: true, filter: canBeCopied };
      cpSync(join(place.worktree.root, path), join(folder, name, path), options);
      hasCopied = true;
    }
  }
  return hasCopied;
}
