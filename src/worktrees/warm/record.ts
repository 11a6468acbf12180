import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { replaceFile } from "../../system/files.ts";
import type { Checkout } from "../checkout.ts";

const FILE = "crewline-warm.json";

/** A teammate can write this file, so a path in it must not lead out of the worktree. */
const path = z.string().refine((text) => text.split(/[\\/]/).every((part) => !/^(|\.|\.\.|\.git)$/i.test(part)));

const schema = z.object({
  /** Each file that was copied in, with the stamps that the original and the copy had then. */
  copied: z.array(z.object({ path, original: z.string(), copy: z.string().optional() })).default([]),
  /** Each cloned node_modules, with the stamp of the install that it came from. One with no stamp is incomplete. */
  cloned: z.array(z.object({ path, install: z.string().optional() })).default([]),
  /** A hash of the lockfiles that the clones fit. */
  clonedFor: z.string().optional(),
  /** What the set-up command has made. */
  made: z.array(path).default([]),
  /** A hash of the command and the lockfiles, if the last set-up passed. */
  setUpFor: z.string().optional(),
});

/** What has been done to make one worktree usable. It is in the worktree's git folder, and so goes with it. */
export type WarmRecord = z.output<typeof schema>;

export function readWarmRecord({ gitDirectory }: Checkout): WarmRecord {
  try {
    return schema.parse(JSON.parse(readFileSync(join(gitDirectory, FILE), "utf8")));
  } catch {
    return schema.parse({});
  }
}

export function updateWarmRecord(worktree: Checkout, changes: Partial<WarmRecord>): void {
  replaceFile(join(worktree.gitDirectory, FILE), JSON.stringify({ ...readWarmRecord(worktree), ...changes }));
}
