import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { replaceFile } from "../../system/files.ts";
import { PORTS_PER_WORKTREE } from "../../team/limits.ts";
import { Refusal } from "../../team/refusal.ts";
import type { Checkout } from "../checkout.ts";

/** Above the ports that development servers choose, and below those that the system hands out. */
const FIRST_PORT = 20_000;
const BLOCKS = 1_200;

/** The first of a worktree's ten ports. They stay its own until it is removed. */
export function portOf({ gitDirectory, commonDirectory }: Checkout): number {
  const chosen = join(gitDirectory, "crewline-port");
  const known = existsSync(chosen) && Number(readFileSync(chosen, "utf8"));
  if (known) return known;
  const worktrees = join(commonDirectory, "worktrees");
  // Starting from a hash keeps different repositories apart too, nearly always.
  const start = createHash("sha256").update(gitDirectory).digest().readUInt32BE();
  for (let step = 0; step < BLOCKS; step++) {
    const port = FIRST_PORT + ((start + step) % BLOCKS) * PORTS_PER_WORKTREE;
    const claim = `crewline-port-${port}`;
    // Each claims before it looks, so of two that want one block at least one sees the other.
    replaceFile(join(gitDirectory, claim), "");
    const others = (existsSync(worktrees) ? readdirSync(worktrees) : []).map((name) => join(worktrees, name));
    if (!others.some((other) => other !== gitDirectory && existsSync(join(other, claim)))) {
      replaceFile(chosen, String(port));
      return port;
    }
    rmSync(join(gitDirectory, claim), { force: true });
  }
  throw new Refusal("LIMIT_EXCEEDED", `${BLOCKS} worktrees have ports already.`, "Remove some of them.");
}

export function portVariable(worktree: Checkout): Record<string, string> {
  return { CREWLINE_PORT: String(portOf(worktree)) };
}
