import * as z from "zod";
import { Repository } from "../../github/gh.ts";
import { bodyWith, findPullRequest, type PullRequest } from "../../github/pull-request.ts";
import { jobsOf } from "../../team/job/lookup.ts";
import { LIMITS } from "../../team/limits.ts";
import { parse, text } from "../../team/parse.ts";
import { Refusal } from "../../team/refusal.ts";
import { count } from "../../team/report/figures.ts";
import { excerpt } from "../../team/text.ts";
import { report } from "../../tools/report.ts";
import { reportMarkdown } from "../../tools/report-text.ts";
import type { Session } from "../../tools/session.ts";
import { callTool } from "../../tools/tool.ts";
import { type Destination, type Pushed, pushWork } from "../../worktrees/landing/push.ts";
import { openSite, type Site } from "../../worktrees/landing/site.ts";
import { type Context, interruption } from "../command.ts";
import { say, show } from "../output.ts";
import { destinationOf, repositoryIn } from "./destination.ts";

const optionsSchema = z.object({
  remote: text(LIMITS.path).optional(),
  branch: text(LIMITS.path).optional(),
  base: text(LIMITS.path).optional(),
  title: text(LIMITS.title).optional(),
  draft: z.boolean().default(false),
  verify: z.boolean().default(true),
  follow: z.boolean().default(false),
  rounds: z.int().min(0).max(100).default(3),
  interval: z.number().min(0.1).max(3_600).default(15),
});

type Options = z.output<typeof optionsSchema>;

interface Published extends Pick<Destination, "remote" | "branch" | "base">, Pushed {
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

/** Pushes, and then opens the pull request or brings its report up to date. */
async function publish(
  session: Session,
  site: Site,
  to: Destination,
  options: Options,
  github?: Repository,
): Promise<Published> {
  const source = await github?.beside(repositoryIn(to.url));
  const head = `${source?.name.split("/")[0]}:${to.branch}`;
  const found = github && (await findPullRequest(github, head));
  const pushed = { remote: to.remote, branch: to.branch, base: to.base, ...(await pushWork(site, to, options)) };
  const closes = (await session.read(jobsOf)).flatMap(({ issue }) => (issue ? `Closes #${issue}` : []));
  // What waits for the person is nobody else's business, and can quote a command or a path.
  const text = [...closes, reportMarkdown({ ...(await callTool(session, report, {})), needs: [] })].join("\n\n");
  if (!github) return { ...pushed, body: text };
  const { title, draft } = options;
  const body = bodyWith(text, found?.body ?? "");
  const { html_url, number } = found
    ? await github.send<PullRequest>("PATCH", `pulls/${found.number}`, { title, body, base: options.base })
    : await github.send<PullRequest>("POST", "pulls", {
        title: title ?? (await titleOf(session)),
        body,
        head,
        // The owner alone does not tell a fork from its upstream, where one organisation has both.
        head_repo: source?.name === github.name ? undefined : source?.name,
        base: to.base,
        draft,
      });
  return { ...pushed, url: html_url, number };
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
  const to = await destinationOf(site, { ...options, title: options.title ?? (await titleOf(session)) }, github);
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
