import { rm } from "node:fs/promises";

/** A process that is on its way out may still add a file. Unlike `rmSync`, this lists the folder again on each try. */
export function removeFolder(path: string): Promise<void> {
  return rm(path, { recursive: true, force: true, maxRetries: 10 });
}
