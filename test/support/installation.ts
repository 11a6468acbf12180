import { cpSync, existsSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./project.ts";

/** Installs the built product in `folder`, in place of any copy that is there. Returns its launcher. */
export function installCopy(folder: string) {
  rmSync(join(folder, "dist"), { recursive: true, force: true });
  const filter = (path: string) => ![join(ROOT, "dist", "cache"), join(ROOT, "dist", "types")].includes(path);
  for (const part of ["bin", "dist", "package.json"]) {
    cpSync(join(ROOT, part), join(folder, part), { recursive: true, filter });
  }
  if (!existsSync(join(folder, "node_modules"))) symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"));
  return join(folder, "bin", "crewline.js");
}
