import { statSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { Refusal } from "./team/refusal.ts";

/** The folder that this copy of Crewline is installed in. The source and each bundle lie one level below it. */
export function packageRoot(): string {
  return join(dirname(fileURLToPath(import.meta.url)), "..");
}

function lastInstalled(): number {
  return statSync(join(packageRoot(), "dist", "cli.cjs"), { throwIfNoEntry: false })?.ctimeMs ?? 0;
}

/** When the code that this process runs was installed or built. */
export const INSTALLED_AT = lastInstalled();

/** The path of a built file. After an upgrade it is refused, since the file might not fit the code that is running. */
export function builtFile(name: string): string {
  if (lastInstalled() === INSTALLED_AT) return join(packageRoot(), "dist", name);
  throw new Refusal("UPGRADED", "Crewline was upgraded while this process ran.", "Restart it.");
}

/** Homebrew removes a version's folder at the next upgrade. Its link under `opt` follows the upgrade. */
function lastingNode(): string {
  return process.execPath.replace(/\/Cellar\/(node(?:@\d+)?)\/[^/]+\/bin\/node$/, "/opt/$1/bin/node");
}

/** How to run this copy of Crewline, whatever is on the PATH. */
export function crewlineCommand(...args: string[]): { command: string; args: string[] } {
  return { command: lastingNode(), args: [join(packageRoot(), "bin", "crewline.js"), ...args] };
}
