// What this host asks of a teammate's host about its worktree there.
import * as z from "zod";
import type { Remote } from "../../team/runs/state.ts";
import type { Settings } from "../../team/settings.ts";

/** A teammate's folders on another host. They are worktrees of the checkout at `cwd`, and `key` tells whose they are. */
export interface FarPlace extends Remote {
  key: string;
}

/** The teammate works in one folder, and its changes are checked in the other. */
export interface FarFolder extends FarPlace {
  use: "work" | "check";
}

export type CommandSettings = Pick<
  Settings,
  "setup_command" | "setup_timeout_s" | "check_command" | "check_timeout_s" | "check_sandbox" | "check_writable"
>;

export interface FarJob extends FarFolder {
  /** The way from the root to the folder that the team works in. */
  prefix: string;
  settings: CommandSettings;
}

export type WorktreeMethods = {
  look(folder: FarFolder): z.input<typeof looked>;
  /** Takes the next piece of a pack, and after the last one unpacks it. */
  receivePack(piece: FarFolder & { data: string; isLast: boolean }): void;
  /** The next piece of the pack that `snapshot` made, or nothing after the last. */
  sendPack(none: object): string;
  /** Makes the folder, with the files of `tree` on top of the commit `head`. */
  create(order: FarFolder & { head: string; tree: string }): void;
  move(order: FarFolder & { head: string; from: string; to: string }): void;
  snapshot(order: FarFolder & { include?: readonly string[]; known: string[] }): z.input<typeof taken>;
  warm(job: FarJob): z.input<typeof warmed>;
  check(job: FarJob & { commit: string }): z.input<typeof checked>;
  remove(place: FarPlace): void;
};

// The other host may be trusted less than this one, and these names reach git's command line.
const objectName = z.string().regex(/^[0-9a-f]{40}([0-9a-f]{24})?$/);
const paths = z.array(z.string());

/** `commits` are recent ones that the host has, its nearest to the work first. */
export const looked = z.object({ exists: z.boolean(), commits: z.array(objectName) });
export const taken = z.object({
  head: objectName,
  tree: objectName,
  /** What the tree does not hold. */
  leftOut: z.object({ stranded: paths, submodules: paths, dependencies: paths, ignored: paths }),
});
export const warmed = z.object({ cwd: z.string(), project: z.string(), writableRoots: paths, port: z.int() });
export const checked = z.object({ failure: z.string().optional(), output: z.string() });
