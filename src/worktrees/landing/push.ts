import { existsSync } from "node:fs";
import { join } from "node:path";
import { tipOf } from "../../team/landing/lookup.ts";
import { updateBranch } from "../../team/landing/rules.ts";
import { Refusal } from "../../team/refusal.ts";
import { SYSTEM } from "../../team/roster/state.ts";
import { listOf } from "../../team/text.ts";
import { cherryPick } from "../commits.ts";
import { contains, git } from "../git.ts";
import { checkTwice, passes } from "./check.ts";
import { finalCommit } from "./deliver.ts";
import { judgePush } from "./pre-push.ts";
import { currentBranch, type Site } from "./site.ts";

/** It brings the commits and moves no ref. */
const FETCH = ["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--refmap=", "--end-of-options"];

export interface Destination {
  remote: string;
  /** Where that remote pushes to, which need not be where it fetches from. */
  url: string;
  branch: string;
  /** The remote and its branch that the work is for. With a fork, it is not the one that is pushed to. */
  upstream: string;
  base: string;
}

export interface Pushed {
  commit: string;
  /** How many commits the branch has gained. */
  added: number;
  /** How many of those are the person's own, which the team's work was built on. */
  own: number;
}

/** The commit of each of a remote's branches, and the name of its default one. */
export async function remoteBranches(
  { project }: Site,
  remote: string,
): Promise<{ heads: Map<string, string>; main?: string }> {
  const listed = await git(project.root, ["ls-remote", "--symref", "--end-of-options", remote, "HEAD", "refs/heads/*"]);
  const heads = [...listed.matchAll(/^(\w+)\trefs\/heads\/(.+)$/gm)].map(
    ([, commit = "", name = ""]) => [name, commit] as const,
  );
  return { heads: new Map(heads), main: /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(listed)?.[1] };
}

/** Brings a remote's branch here, if it has one of that name, and returns its commit. */
async function fetchBranch(site: Site, remote: string, branch: string): Promise<string | undefined> {
  const commit = (await remoteBranches(site, remote)).heads.get(branch);
  if (commit) await git(site.project.root, [...FETCH, remote, `refs/heads/${branch}`]);
  return commit;
}

/** The team's commits that `head` lacks, on top of it. Those that it has under other hashes are known by their patches. */
async function replayedOn(site: Site, head: string, tip: string, base: string[], branch: string): Promise<string> {
  const { root } = site.project;
  const missing = ["--reverse", "--no-merges", "--cherry-pick", "--right-only", `${head}...${tip}`, "--not", ...base];
  const nextStep = `Merge the work and ${branch} by hand, and push that; or name a new --branch.`;
  let top = head;
  for (const commit of (await git(root, ["rev-list", ...missing])).split("\n").filter(Boolean)) {
    const result = await cherryPick(root, { base: await git(root, ["rev-parse", `${commit}^`]), commit }, top);
    if ("conflicts" in result) {
      const cause = `The work conflicts with what is on ${branch}, in ${listOf(result.conflicts)}. Nothing was pushed.`;
      throw new Refusal("MERGE_CONFLICT", cause, nextStep);
    }
    top = result.commit;
  }
  const failed = top !== head && (await checkTwice(site, { base: head, commit: top }));
  if (!failed || !(await passes(site, head))) return top;
  const cause = `With what is on ${branch}, the check ${failed.failure}. Nothing was pushed.`;
  throw new Refusal("CHECK_FAILED", cause, `${nextStep}\n${failed.output}`);
}

async function send({ project, signal }: Site, remote: string, commit: string, branch: string): Promise<void> {
  if (signal?.aborted) throw new Refusal("WAIT_ABORTED", "Nothing was pushed.", "Run the command again.");
  // Git LFS uploads its files from a hook, and this push runs none.
  if (existsSync(join(project.commonDirectory, "lfs", "objects")))
    await git(project.root, ["lfs", "push", remote, commit]);
  await git(project.root, [
    "push",
    "--quiet",
    "--no-follow-tags",
    "--end-of-options",
    remote,
    `${commit}:refs/heads/${branch}`,
  ]);
}

/** Adds the landed work to a branch of a remote. It never forces, so no commit there can be lost. */
export async function pushWork(site: Site, to: Destination, { verify }: { verify: boolean }): Promise<Pushed> {
  const { remote, url, branch, upstream } = to;
  const { root } = site.project;
  const count = async (top: string, known: string[]): Promise<number> =>
    Number(await git(root, ["rev-list", "--count", top, "--not", ...known]));
  // The tip is pinned, so a slow remote need not hold up landings.
  const line = await currentBranch(site);
  const tip = tipOf(line);
  const head = await fetchBranch(site, url, branch);
  const base = [(await fetchBranch(site, upstream, to.base)) ?? []].flat();
  const known = head ? [head, ...base] : base;
  const isAhead = !head || (await contains(root, tip, head));
  const top = isAhead ? tip : await replayedOn(site, head, tip, base, branch);
  const added = await count(top, known);
  if (!head && added === 0)
    throw new Refusal("NOTHING_TO_PUSH", `${upstream} has all of the team's work already.`, "Run `crewline finish`.");
  const own = isAhead ? await count(line.base, known) : 0;
  // Only the team's own commits are signed. The person's are as they made them.
  const from = head && !(await contains(root, line.base, head)) ? head : line.base;
  const commit = top === from ? top : await finalCommit(site, from, top, {});
  if (commit !== head) {
    if (verify) await judgePush(site, { remote, url, branch, commit, head });
    await send(site, remote, commit, branch);
  }
  const pushed = { remote, branch, tip };
  await site.team.write(SYSTEM, (draft) => updateBranch(draft, site.repository, { pushed }));
  return { commit, added, own };
}
