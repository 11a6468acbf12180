import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

/** The folder that this copy of Crewline is installed in. The source and each bundle lie one level below it. */
export function packageRoot(): string {
  return join(dirname(fileURLToPath(import.meta.url)), "..");
}

/** How to run this copy of Crewline, whatever is on the PATH. */
export function crewlineCommand(...args: string[]): { command: string; args: string[] } {
  return { command: process.execPath, args: [join(packageRoot(), "bin", "crewline.js"), ...args] };
}
