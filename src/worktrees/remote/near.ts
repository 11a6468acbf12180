// A teammate on another host has two worktrees. It edits the one there. The one here is a mirror, which all of landing
// treats as it does any other: it is brought up to date before it is read, and each rewrite of it is sent on.

import { randomBytes } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import type { CommandResult } from "../../process/command.ts";
import { Link } from "../../process/ssh/link.ts";
import { newProcessTree } from "../../process/tree.ts";
import { replaceFile } from "../../system/files.ts";
import { Refusal } from "../../team/refusal.ts";
import type { Remote } from "../../team/runs/state.ts";
import { type Checkout, withLock } from "../checkout.ts";
import { attempt, git, headOf } from "../git.ts";
import { save } from "../landing/save.ts";
import type { Site } from "../landing/site.ts";
import { readFarPlace, readRecord, writeFarPlace } from "../record.ts";
import { setRef } from "../refs.ts";
import { type Snapshot, withSnapshot } from "../snapshot.ts";
import { branchOf, type Workplace, withWorktreeLock } from "../worktree.ts";
import { pack, requireFits, unpack } from "./pack.ts";
import type { WorktreeMethods } from "./protocol.ts";
import { checked, type FarFolder, type FarJob, type FarPlace, looked, taken, warmed } from "./protocol.ts";

type FarLink = Link<Record<never, never>, WorktreeMethods>;
type Mirror = Workplace & { far: FarPlace; signal?: AbortSignal };

/** What a worktree on another host holds that no tree can. */
export type LeftOut = z.output<typeof taken>["leftOut"];

function withLink<T>(
  { host }: Remote,
  signal: AbortSignal | undefined,
  work: (link: FarLink) => Promise<T>,
): Promise<T> {
  return Link.open<Record<never, never>, WorktreeMethods>(host, newProcessTree(), process.env).then((link) =>
    link.during(work(link), signal).finally(() => link.close(0)),
  );
}

/** Sends the host what it lacks of these objects. Resolves to whether the folder exists there. */
async function send(link: FarLink, { root }: Checkout, folder: FarFolder, objects: string[]): Promise<boolean> {
  const { exists, commits } = looked.parse(await link.request("look", folder));
  const pieces = await pack(root, objects, commits);
  for (const [index, data] of pieces.entries()) {
    await link.request("receivePack", { ...folder, data, isLast: index === pieces.length - 1 });
  }
  return exists;
}

/** Git fails, instead of waiting, when it meets a worktree that another git is still adding. */
async function create(link: FarLink, project: Checkout, folder: FarFolder, head: string, tree: string): Promise<void> {
  await withLock(project, "remote-worktrees", () => link.request("create", { ...folder, head, tree }));
}

async function receive(link: FarLink, { root }: Checkout): Promise<void> {
  const pieces: string[] = [];
  do {
    requireFits(pieces);
    pieces.push(z.string().parse(await link.request("sendPack", {})));
  } while (pieces.at(-1));
  await unpack(root, pieces);
}

/** Holds the tree that was last copied to the mirror. */
const lastCopyFile = ({ worktree }: Mirror): string => join(worktree.gitDirectory, "crewline-last-copy");

/** Saves what someone has written in the mirror itself, before the tree `incoming` overwrites it. */
async function saveHandEdits(place: Site & Mirror, mirrored: string, incoming: string, head: string): Promise<void> {
  const { root } = place.worktree;
  const lastCopy = existsSync(lastCopyFile(place)) ? readFileSync(lastCopyFile(place), "utf8") : incoming;
  // Crewline's last write here was either that copy, or a rewrite that also set the index.
  const rewritten = (await attempt(root, ["write-tree"])).stdout.trim();
  for (const tree of [incoming, lastCopy, rewritten]) {
    if ((await attempt(root, ["diff-tree", "-r", "--quiet", "--diff-filter=d", tree, mirrored])).code === 0) return;
  }
  // On top of the teammate's own commits, this one would make a hand-in take them for somebody else's.
  const base = readRecord(place.project, place.owner)?.start ?? head;
  await save(place, { base, commit: mirrored, resumable: false });
}

async function copyBack(
  link: FarLink,
  place: Site & Mirror,
  mirrored: Snapshot,
  include?: readonly string[],
): Promise<LeftOut> {
  const { project, worktree, owner, far } = place;
  const folder: FarFolder = { ...far, use: "work" };
  const { commit: known } = await headOf(worktree.root);
  if (!looked.parse(await link.request("look", folder)).exists) {
    await send(link, project, folder, [known, mirrored.tree]);
    await create(link, project, folder, known, mirrored.tree);
  }
  const { head, tree, leftOut } = taken.parse(await link.request("snapshot", { ...folder, include, known: [known] }));
  await receive(link, project);
  if (mirrored.tree !== tree) await saveHandEdits(place, mirrored.tree, tree, known);
  // With the snapshot's index, the mirror's own stays as it is, and so the edits are there as if made by hand.
  await git(worktree.root, ["read-tree", "--reset", "-u", "--no-sparse-checkout", mirrored.tree, tree], {
    env: { GIT_INDEX_FILE: mirrored.index },
  });
  replaceFile(lastCopyFile(place), tree);
  if (head !== known) await setRef(project, `refs/heads/${branchOf(owner)}`, head);
  return leftOut;
}

/**
 * Gives the mirror the files and the HEAD that the worktree on the other host has now. If that one is missing, it is
 * made from the mirror. The caller has the worktree's lock.
 */
export function pull(place: Site & Mirror, include?: readonly string[]): Promise<LeftOut> {
  return withLink(place.far, place.signal, (link) =>
    withSnapshot(place, { include, includeHidden: true }, (mirrored) => copyBack(link, place, mirrored, include)),
  );
}

/** Repeats a rewrite of the mirror on the other host. */
export function push({ project, far, signal }: Mirror, head: string, from: string, to: string): Promise<void> {
  const folder: FarFolder = { ...far, use: "work" };
  return withLink(far, signal, async (link) => {
    await send(link, project, folder, [head, from, to]);
    await link.request("move", { ...folder, head, from, to });
  });
}

/** Of the team's settings, only those for the set-up and the check travel. */
async function jobFor({ team, project }: Site, folder: FarFolder): Promise<FarJob> {
  const all = await team.read(({ state }) => state.settings);
  const { setup_command, setup_timeout_s, check_command, check_timeout_s, check_sandbox, check_writable } = all;
  const settings = { setup_command, setup_timeout_s, check_command, check_timeout_s, check_sandbox, check_writable };
  return { ...folder, prefix: project.prefix, settings };
}

/** `warmUp`, on the other host. Resolves to how an agent is started there. */
export async function warmUpThere(site: Site, far: FarPlace): Promise<z.output<typeof warmed>> {
  const job = await jobFor(site, { ...far, use: "work" });
  return withLock(site.project, `remote-warm.${far.key}`, () =>
    withLink(far, site.signal, async (link) => warmed.parse(await link.request("warm", job))),
  );
}

/** Runs the team's check on a clean checkout of the commit, on the other host. */
export async function checkThere(site: Site, far: FarPlace, commit: string): Promise<CommandResult> {
  const { project, signal } = site;
  const folder: FarFolder = { ...far, use: "check" };
  const job = await jobFor(site, folder);
  return withLock(project, `remote-check.${far.key}`, () =>
    withLink(far, signal, async (link) => {
      if (!(await send(link, project, folder, [commit]))) await create(link, project, folder, commit, commit);
      return checked.parse(await link.request("check", { ...job, commit }));
    }),
  );
}

/** Removes the folders on the other host, whatever they hold. */
export async function removeThere(far: FarPlace): Promise<void> {
  await withLink(far, undefined, (link) => link.request("remove", far));
}

/** A commit holds only a pointer to such a file, so its content would stay behind on the other host. */
async function refuseLargeFileStorage({ root }: Checkout, { host }: Remote): Promise<void> {
  const listed = await git(root, ["ls-files", "--", ":(attr:filter=lfs)"], { env: { GIT_LITERAL_PATHSPECS: "0" } });
  if (listed === "") return;
  const cause = `${root} uses Git LFS, whose files cannot be brought back from ${host}.`;
  throw new Refusal("INVALID_ARGUMENT", cause, "Leave isolation out, or use a kind without ssh.");
}

/**
 * Puts an owner's worktree on the host `wanted`, or back on this one. What an earlier teammate of its name left on
 * another host is collected first.
 */
export function placeOn(place: Site & Workplace, wanted?: Remote): Promise<FarPlace | undefined> {
  const { project, owner } = place;
  return withWorktreeLock(place, async () => {
    const old = readFarPlace(project, owner);
    const isSame = old?.host === wanted?.host && old?.cwd === wanted?.cwd;
    if (wanted) await refuseLargeFileStorage(project, wanted);
    if (old) await pull({ ...place, far: old });
    if (isSame) return old;
    const far = wanted && { ...wanted, key: `${owner.name}-${randomBytes(4).toString("hex")}` };
    if (far) await pull({ ...place, far });
    writeFarPlace(project, owner, far);
    if (old) await removeThere(old);
    return far;
  });
}
