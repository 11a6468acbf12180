// This runs on a teammate's host. The other end holds all the locks and records, so there are none here.
import { mkdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import { folderOnHost } from "../../process/ssh/folder.ts";
import { type Checkout, openCheckout, quitOperation } from "../checkout.ts";
import { git, headOf } from "../git.ts";
import { runCheckIn } from "../landing/run-check.ts";
import { makeClean } from "../scratch.ts";
import { withSnapshot } from "../snapshot.ts";
import { portOf, provision } from "../warm/index.ts";
import { addWorktree, discard, folderFor, isWhole, listAll, openWorktree } from "../worktree.ts";
import { pack, unpack } from "./pack.ts";
import type { FarFolder, FarJob, FarPlace, WorktreeMethods } from "./protocol.ts";

const COMMITS_NAMED = 1_000;

type Handlers = {
  [Name in keyof WorktreeMethods]: (
    params: Parameters<WorktreeMethods[Name]>[0],
  ) => Promise<ReturnType<WorktreeMethods[Name]>>;
};

function projectOf({ cwd }: FarPlace): Promise<Checkout> {
  return openCheckout(folderOnHost(cwd));
}

function pathOf(project: Checkout, { key, use }: FarFolder): string {
  return join(folderFor(project, "remote"), key, use);
}

async function open(folder: FarFolder & { prefix?: string }): Promise<{ project: Checkout; worktree: Checkout }> {
  const project = { ...(await projectOf(folder)), prefix: folder.prefix ?? "" };
  return { project, worktree: await openWorktree(project, pathOf(project, folder)) };
}

/** Only the files that differ between the two trees are written. */
async function move(worktree: Checkout, head: string, from: string, to: string): Promise<void> {
  const { root } = worktree;
  await git(root, ["read-tree", "--reset", from]);
  await git(root, ["read-tree", "--reset", "-u", "--no-sparse-checkout", from, to]);
  quitOperation(worktree);
  await git(root, ["update-ref", "--no-deref", "HEAD", head]);
}

/** This host has no journal to hide. */
function limitsOf({ settings }: FarJob, { root }: Checkout): Parameters<typeof provision>[3] {
  return settings.check_sandbox
    ? { root, writable: settings.check_writable, hidden: [], hiddenVariables: [] }
    : undefined;
}

/** The answers to one link's requests. `signal` ends the commands that they run. */
export function worktreeHandlers(signal: AbortSignal): Handlers {
  const incoming: string[] = [];
  let outgoing: string[] = [];
  return {
    async look(folder) {
      const project = await projectOf(folder);
      const listed = (await listAll(project)).find(({ path }) => resolve(path) === pathOf(project, folder));
      const own = listed && isWhole(listed) ? listed.head : undefined;
      const recent = await git(project.root, [
        "rev-list",
        "--single-worktree",
        "--all",
        `--max-count=${COMMITS_NAMED}`,
      ]);
      return { exists: own !== undefined, commits: [own, ...recent.split("\n")].flatMap((commit) => commit || []) };
    },
    async receivePack({ data, isLast, ...folder }) {
      incoming.push(data);
      if (isLast) await unpack((await projectOf(folder)).root, incoming.splice(0));
    },
    sendPack: async () => outgoing.shift() ?? "",
    async create({ head, tree, ...folder }) {
      const project = await projectOf(folder);
      const path = pathOf(project, folder);
      await discard(project, path);
      await addWorktree(project, path, ["--detach", head], async () =>
        move(await openWorktree(project, path), head, head, tree),
      );
    },
    move: async ({ head, from, to, ...folder }) => move((await open(folder)).worktree, head, from, to),
    async snapshot({ include, known, ...folder }) {
      const place = await open(folder);
      const { root } = place.worktree;
      return withSnapshot(place, { include, includeHidden: true }, async ({ tree, ...lists }) => {
        const { commit: head } = await headOf(root);
        const { stranded, submodules, dependencies, ignored } = lists;
        outgoing = await pack(root, [head, tree], known);
        return { head, tree, leftOut: { stranded, submodules, dependencies, ignored } };
      });
    },
    async warm(job) {
      const { project, worktree } = await open(job);
      const cwd = resolve(worktree.root, job.prefix);
      await mkdir(cwd, { recursive: true });
      await provision(project, worktree, job.settings, limitsOf(job, worktree), signal);
      const writableRoots = [worktree.root, worktree.gitDirectory, join(project.commonDirectory, "objects")];
      return { cwd, project: folderOnHost(job.cwd), writableRoots, port: portOf(worktree) };
    },
    async check({ commit, ...job }) {
      const { project, worktree } = await open(job);
      const confinement = limitsOf(job, worktree);
      await makeClean(worktree, commit);
      const warm = (): Promise<unknown> => provision(project, worktree, job.settings, confinement, signal);
      return runCheckIn(worktree, { ...job, confinement, warm, signal });
    },
    async remove(place) {
      const project = await projectOf(place);
      for (const use of ["work", "check"] as const) await discard(project, pathOf(project, { ...place, use }));
    },
  };
}
