// Git links a repository and its worktrees by absolute paths, which a move breaks and a copy shares.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { type Checkout, exclusively } from "./checkout.ts";

const OWN_FOLDER = /[\\/]crewline[\\/](worktrees|scratch)[\\/]/;

function textOf(file: string): string {
  return existsSync(file) ? readFileSync(file, "utf8").trim() : "";
}

/** `entry` is the folder in which this repository keeps a worktree's HEAD and index. */
function claim(entry: string): void {
  const pointer = resolve(entry, textOf(join(entry, "gitdir")));
  if (!OWN_FOLDER.test(pointer) || !existsSync(pointer)) return;
  const target = resolve(dirname(pointer), textOf(pointer).replace(/^gitdir: /, ""));
  if (target === entry) return;
  // The original of a copy keeps its worktrees, and the copy makes its own.
  if (existsSync(target)) rmSync(entry, { recursive: true });
  else writeFileSync(pointer, `gitdir: ${entry}\n`);
}

/** After a move, takes Crewline's worktrees along. In a copy, lets go of them. */
export async function claimWorktrees(project: Checkout): Promise<void> {
  const { commonDirectory } = project;
  const marker = join(commonDirectory, "crewline", "location");
  if (textOf(marker) === commonDirectory) return;
  await exclusively(project, async () => {
    const entries = join(commonDirectory, "worktrees");
    for (const name of existsSync(entries) ? readdirSync(entries) : []) claim(join(entries, name));
    mkdirSync(dirname(marker), { recursive: true });
    writeFileSync(marker, commonDirectory);
  });
}
