// Where `crewline pr` pushes, and what the pull request is for. With a fork, those are two repositories.
import type { Repository } from "../../github/gh.ts";
import { branchIn, tipOf } from "../../team/landing/lookup.ts";
import type { TeamBranch } from "../../team/landing/state.ts";
import { Refusal } from "../../team/refusal.ts";
import { listOf } from "../../team/text.ts";
import { attempt, git, isBranchName } from "../../worktrees/git.ts";
import { type Destination, remoteBranches } from "../../worktrees/landing/push.ts";
import type { Site } from "../../worktrees/landing/site.ts";

interface Wishes {
  remote?: string;
  branch?: string;
  base?: string;
  title: string;
}

/** The `owner/name` at the end of a remote's URL. */
export function repositoryIn(url: string): string {
  return url
    .replace(/(\.git)?\/*$/, "")
    .split(/[/:]/)
    .slice(-2)
    .join("/");
}

async function pushRemote(root: string, remotes: string[], line: TeamBranch, asked?: string): Promise<string> {
  const configured: string[] = [];
  for (const key of [`branch.${line.base_branch}.pushRemote`, "remote.pushDefault"])
    configured.push((await attempt(root, ["config", key])).stdout.trim());
  const remote = (asked ? [asked] : [...configured, "origin", ...remotes]).find((name) => remotes.includes(name));
  if (remote) return remote;
  if (remotes.length > 0)
    throw new Refusal("INVALID_ARGUMENT", `There is no remote ${asked}.`, `Use one of: ${listOf(remotes)}.`);
  throw new Refusal("NO_REMOTE", "The repository has no remote.", "Add one, or take the work with `crewline merge`.");
}

/** The remote that the pull request is for. Without `gh`, only its usual name can tell. */
async function upstreamAmong(root: string, remotes: string[], github?: Repository): Promise<string | undefined> {
  if (!github) return remotes.find((name) => name === "upstream");
  for (const name of remotes)
    if (github.isNamed(repositoryIn(await git(root, ["remote", "get-url", "--", name])))) return name;
  return undefined;
}

function newBranchName(title: string, line: TeamBranch): string {
  const words = title.toLowerCase().match(/[a-z0-9]+/g) ?? ["work"];
  return `crewline/${words.slice(0, 5).join("-").slice(0, 40)}-${tipOf(line).slice(0, 6)}`;
}

export async function destinationOf(site: Site, wishes: Wishes, github?: Repository): Promise<Destination> {
  const { root } = site.project;
  const line = await site.team.read(({ state }) => branchIn(state, site.repository));
  if (!line)
    throw new Refusal("NOTHING_TO_PUSH", "No work has landed in this repository.", "Start a job with `crewline up`.");
  const remotes = (await git(root, ["remote"])).split("\n").filter(Boolean);
  const remote = await pushRemote(root, remotes, line, wishes.remote ?? line.pushed?.remote);
  const url = await git(root, ["remote", "get-url", "--push", "--", remote]);
  const upstream = (await upstreamAmong(root, [remote, ...remotes], github)) ?? remote;
  const branch = wishes.branch ?? line.pushed?.branch ?? newBranchName(wishes.title, line);
  const { heads, main = line.base_branch } = await remoteBranches(site, upstream);
  const isShared = line.base_branch !== branch && heads.has(line.base_branch);
  const base = wishes.base ?? (isShared ? line.base_branch : (github?.defaultBranch ?? main));
  if (wishes.base && !heads.has(base))
    throw new Refusal("INVALID_ARGUMENT", `${upstream} has no branch ${base}.`, "Name another --base.");
  const isValid = await isBranchName(root, branch);
  if (isValid && branch !== base && branch !== main) return { remote, url, branch, upstream, base };
  throw new Refusal("INVALID_ARGUMENT", `${branch} cannot be a pull request's branch.`, "Name another --branch.");
}
