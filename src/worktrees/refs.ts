import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Checkout } from "./checkout.ts";
import { git } from "./git.ts";

/** A name as part of a ref. These are the dots that a team's or a task's name may have and a ref's may not. */
export function refPart(name: string): string {
  return name.replace(/\.(?=\.|lock$|$)/g, "+");
}

/** Where a team's refs are: out of reach of checkouts, and of the person's `rebase.updateRefs`. */
export function refsOf(team: string): string {
  return `refs/crewline/${refPart(team)}`;
}

/** Shows the team branch to git. The journal says where the branch is, so moving this ref lands nothing. */
export function tipRef(team: string): string {
  return `${refsOf(team)}/tip`;
}

/** Sets a ref that the caller's lock keeps to itself. A lock file on it can only be that of a git that was killed. */
export async function setRef(checkout: Checkout, ref: string, object: string): Promise<void> {
  rmSync(join(checkout.commonDirectory, `${ref}.lock`), { force: true });
  await git(checkout.root, ["update-ref", ref, object]);
}

/** Keeps an object from git's garbage collection. Call it before the journal names the object. */
export function pin(checkout: Checkout, team: string, object: string): Promise<void> {
  return setRef(checkout, `${refsOf(team)}/pins/${object}`, object);
}
