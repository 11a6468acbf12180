import * as z from "zod";
import { Repository } from "../../github/gh.ts";
import { bodyWith, findPullRequest, type PullRequest } from "../../github/pull-request.ts";
import { jobsOf } from "../../team/job/lookup.ts";
import { branchIn, tipOf } from "../../team/landing/lookup.ts";
import type { TeamBranch } from "../../team/landing/state.ts";
import { LIMITS } from "../../team/limits.ts";
import { parse, text } from "../../team/parse.ts";
import { Refusal } from "../../team/refusal.ts";
import { count } from "../../team/report/figures.ts";
import { excerpt, listOf } from "../../team/text.ts";
import { report } from "../../tools/report.ts";
import { reportMarkdown } from "../../tools/report-text.ts";
import type { Session } from "../../tools/session.ts";
import { callTool } from "../../tools/tool.ts";
import { attempt, git } from "../../worktrees/git.ts";
import { type Destination, type Pushed, pushWork, remoteBranches } from "../../worktrees/landing/push.ts";
import { openSite, type Site } from "../../worktrees/landing/site.ts";
import { type Context, interruption } from "../command.ts";
import { show } from "../output.ts";
import { say } from "./dialogue.ts";

const optionsSchema = z.object({
  remote: text(LIMITS.path).optional(),
  branch: text(LIMITS.path).optional(),
  base: text(LIMITS.path).optional(),
  title: text(LIMITS.title).optional(),
  draft: z.boolean().default(false),
  follow: z.boolean().default(false),
  rounds: z.int().min(0).max(100).default(3),
  interval: z.number().min(0.1).max(3_600).default(15),
});

type Options = z.output<typeof optionsSchema>;

interface Published extends Destination, Pushed {
  url?: string;
  number?: number;
  /** For the person to paste, where no pull request could be opened. */
  body?: string;
}

async function titleOf(session: Session): Promise<string> {
  const [job] = await session.read(jobsOf);
  const [first, ...others] = (await callTool(session, report, {})).tasks.filter(({ status }) => status === "completed");
  const rest = others.length > 0 ? `, and ${count(others.length, "more task")}` : "";
  return job?.title ?? `${excerpt(first?.title ?? session.team.name, 80)}${rest}`;
}

/** The remote that `git push` would use for the base branch. */
async function remoteOf(
  { project: { root } }: Site,
  { base_branch, pushed }: TeamBranch,
  asked = pushed?.remote,
): Promise<string> {
  const remotes = (await git(root, ["remote"])).split("\n").filter(Boolean);
  const configured: string[] = [];
  for (const key of [`branch.${base_branch}.pushRemote`, "remote.pushDefault"])
    configured.push((await attempt(root, ["config", key])).stdout.trim());
  const remote = (asked ? [asked] : [...configured, "origin", ...remotes]).find((name) => remotes.includes(name));
  if (remote) return remote;
  if (remotes.length > 0)
    throw new Refusal("INVALID_ARGUMENT", `There is no remote ${asked}.`, `Use one of: ${listOf(remotes)}.`);
  throw new Refusal("NO_REMOTE", "The repository has no remote.", "Add one, or take the work with `crewline merge`.");
}

async function destinationOf(site: Site, options: Options, title: string, github?: Repository): Promise<Destination> {
  const line = await site.team.read(({ state }) => branchIn(state, site.repository));
  if (!line)
    throw new Refusal("NOTHING_TO_PUSH", "No work has landed in this repository.", "Start a job with `crewline up`.");
  const remote = await remoteOf(site, line, options.remote);
  const slug =
    title
      .toLowerCase()
      .match(/[a-z0-9]+/g)
      ?.slice(0, 5)
      .join("-") ?? "work";
  const branch = options.branch ?? line.pushed?.branch ?? `crewline/${slug.slice(0, 40)}-${tipOf(line).slice(0, 6)}`;
  const { heads, main = line.base_branch } = await remoteBranches(site, remote);
  const isShared = line.base_branch !== branch && heads.has(line.base_branch);
  const base = options.base ?? (isShared ? line.base_branch : (github?.defaultBranch ?? main));
  const isValid = (await attempt(site.project.root, ["check-ref-format", `refs/heads/${branch}`])).code === 0;
  if (isValid && branch !== base && branch !== main) return { remote, branch, base };
  throw new Refusal("INVALID_ARGUMENT", `${branch} cannot be a pull request's branch.`, "Name another --branch.");
}

/** Pushes, and then opens the pull request or brings its report up to date. */
async function publish(
  session: Session,
  site: Site,
  to: Destination,
  options: Options,
  github?: Repository,
): Promise<Published> {
  const url = await git(site.project.root, ["remote", "get-url", "--push", "--", to.remote]);
  const head = `${url.replace(/\/+$/, "").split(/[/:]/).at(-2)}:${to.branch}`;
  const found = github && (await findPullRequest(github, head));
  const pushed = await pushWork(site, to);
  const closes = (await session.read(jobsOf)).flatMap(({ issue }) => (issue ? `Closes #${issue}` : []));
  // What waits for the person is nobody else's business, and can quote a command or a path.
  const text = [...closes, reportMarkdown({ ...(await callTool(session, report, {})), needs: [] })].join("\n\n");
  if (!github) return { ...to, ...pushed, body: text };
  const { title, draft } = options;
  const body = bodyWith(text, found?.body ?? "");
  const { html_url, number } = found
    ? await github.send<PullRequest>("PATCH", `pulls/${found.number}`, { title, body, base: options.base })
    : await github.send<PullRequest>("POST", "pulls", {
        title: title ?? (await titleOf(session)),
        body,
        head,
        base: to.base,
        draft,
      });
  return { ...to, ...pushed, url: html_url, number };
}

function pushText({ remote, branch, added, own }: Published): string {
  if (added === 0) return `${branch} on ${remote} is up to date.`;
  return `Pushed ${count(added, "commit")} to ${branch} on ${remote}${own > 0 ? `, ${own} of them from your own branch` : ""}.`;
}

export async function openPullRequest(context: Context): Promise<void> {
  const { session, json } = context;
  const options = parse(optionsSchema, context.options, { noun: "option" });
  const signal = interruption();
  const site = await openSite(session.team, session.cwd, signal);
  const github = await Repository.of(session.cwd).catch((error) => {
    if (options.follow || !(error instanceof Refusal) || error.code !== "TEAM_NO_GITHUB") throw error;
    say(`${error.message.replace(/^\w+: /, "")} Until then, open the pull request yourself, with the text below.`);
    return undefined;
  });
  const to = await destinationOf(site, options, options.title ?? (await titleOf(session)), github);
  async function push(): Promise<Published> {
    const result = await publish(session, site, to, options, github);
    say(pushText(result));
    return result;
  }
  let result = await push();
  const open = await session.read(({ state }) => state.board.size);
  if (open > 0) say(`Not in it yet: ${count(open, "open task")}.`);
  if (!json) await show(false, result, () => result.url ?? result.body ?? "");
  if (github && result.number && options.follow) {
    const { followPullRequest } = await import("./follow.ts");
    await followPullRequest(session, github, result.number, {
      ...options,
      signal,
      commit: result.commit,
      async push() {
        result = await push();
        return result;
      },
    });
  }
  if (json) await show(true, result, () => "");
}
