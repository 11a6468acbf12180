import { createHash } from "node:crypto";
import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Checkout } from "../checkout.ts";
import { entries, git } from "../git.ts";

export const NODE_LOCKFILES = [
  ...["package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock", "bun.lockb"],
];

/** Most tools end theirs in .lock. The rest are files that pin versions where a project has no lockfile. */
export const LOCKFILES = [
  ...NODE_LOCKFILES,
  ...["*.lock", "*.lockfile", "packages.lock.json", "Package.resolved", "go.sum", "pylock*.toml", "requirements*.txt"],
];

/** The tracked files with one of these names, in any folder. */
export async function trackedFiles({ root }: Checkout, names: readonly string[]): Promise<string[]> {
  const patterns = names.map((name) => `:(glob)**/${name}`);
  return entries(
    await git(root, ["ls-files", "-z", "--deduplicate", "--", ...patterns], { env: { GIT_LITERAL_PATHSPECS: "0" } }),
  );
}

export function hashOf({ root }: Checkout, paths: readonly string[], salt = ""): string {
  const hash = createHash("sha256").update(salt);
  for (const path of paths) {
    const file = join(root, path);
    if (lstatSync(file, { throwIfNoEntry: false })?.isFile()) hash.update(`\0${path}\0`).update(readFileSync(file));
  }
  return hash.digest("hex");
}
