// The program that runs on the other host. It is bundled whole and sent over ssh's stdin, so nothing is installed there.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { skipReaper } from "../../process/reaper.ts";
import { ALL_TREES, endProcessTree, newProcessTree, type ProcessTree } from "../../process/tree.ts";
import { workForNearEnd } from "./far-end.ts";

/** This program's own text, which the loader in process/ssh/link.ts leaves here. */
declare const program: string;

/** A process's pipes close a moment before its children pass to a new parent. */
const ADOPTION_MS = 100;

/** A second copy waits for the first to go, so that not even SIGKILL leaves the tree behind. */
async function guard(tree: ProcessTree): Promise<void> {
  await once(process.stdin, "end");
  await sleep(ADOPTION_MS);
  await endProcessTree(tree, 0);
}

async function work(): Promise<void> {
  const args = [...process.execArgv, JSON.stringify(ALL_TREES)];
  const { stdin } = spawn(process.execPath, args, { detached: true, stdio: ["pipe", "ignore", "ignore"] });
  await new Promise((sent) => stdin.write(program, sent));
  skipReaper();
  await workForNearEnd(newProcessTree());
}

const [, guarded] = process.argv;
void (guarded ? guard(JSON.parse(guarded)) : work()).then(() => process.exit(0));
