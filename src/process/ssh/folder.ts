import { homedir } from "node:os";
import { resolve } from "node:path";

/** A kind's `cwd`, as its own host reads it: absolute, or from the login's home. */
export function folderOnHost(cwd: string): string {
  return resolve(homedir(), cwd.replace(/^~(?=\/|$)/, "."));
}
