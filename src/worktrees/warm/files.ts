import { existsSync, lstatSync } from "node:fs";
import { basename, join } from "node:path";

/** Changes whenever the file is written. There is none for a file that is not there. */
export function stampOf(file: string): string | undefined {
  const found = lstatSync(file, { throwIfNoEntry: false });
  return found && `${found.size} ${found.mtimeMs}`;
}

/** The folders on the way to a path that is given from the root, outermost first. */
export function parentsOf(path: string): string[] {
  const parts = path.split("/");
  return parts.slice(1).map((_, index) => parts.slice(0, index + 1).join("/"));
}

/** Whether writing `path` stays in the worktree. A teammate may have put a link where a folder should be. */
export function staysInside(root: string, path: string): boolean {
  return parentsOf(path).every(
    (parent) => lstatSync(join(root, parent), { throwIfNoEntry: false })?.isDirectory() ?? true,
  );
}

/** Whether this is a node_modules or a Python environment. */
export function holdsDependencies(folder: string): boolean {
  return (
    basename(folder) === "node_modules" || ["pyvenv.cfg", "conda-meta"].some((sign) => existsSync(join(folder, sign)))
  );
}
