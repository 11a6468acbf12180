import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import type { CliSandbox } from "../support/cli-sandbox.ts";

/** gh speaks plain HTTP to this one host, which is meant for development. */
const HOST = "github.localhost";
const PAGE = 2;

/** A review, or with `thread` a comment on a file. Only maria can push. */
export function remark(id: number, login: string, body: string, state = "COMMENTED") {
  return { fullDatabaseId: String(id), author: { login }, body, state, authorCanPushToRepository: login === "maria" };
}

export function thread(path: string, remarks: ReturnType<typeof remark>[], flags = {}) {
  const nodes = remarks.map(({ state, authorCanPushToRepository, ...comment }) => ({
    ...comment,
    diffHunk: "+1",
    pullRequestReview: { state, authorCanPushToRepository },
  }));
  return { path, line: 1, isResolved: false, isOutdated: false, comments: { nodes }, ...flags };
}

/**
 * GitHub for the repository acme/app, as the sandbox's `origin`: a bare repository, and the API on a loopback port that
 * gh reaches as its proxy. `ci` gives the failure of a commit, if any. A check is queued when it is first asked for.
 * Other bare repositories beside that one are its forks, and `moved` has their old names.
 */
export async function startGitHub(sandbox: CliSandbox, ci: (commit: string) => string | undefined = () => undefined) {
  const bare = join(sandbox.root, "acme/app.git");
  const git = (...args: string[]) =>
    execFileSync("git", ["-C", bare, ...args], { env: sandbox.env, encoding: "utf8" }).trim();
  const state = { pulls: [], reviews: [], reviewThreads: [], issues: {}, moved: {} };
  const runs = [];

  /** GitHub copies a pull request's branch into the repository that it is for. */
  function headOf({ head, head_repo }) {
    const [owner, branch] = head.split(":");
    git("fetch", "--quiet", join(sandbox.root, `${head_repo ?? `${owner}/app`}.git`), branch);
    return git("rev-parse", "FETCH_HEAD");
  }
  const shown = (pull) => ({ ...pull, head: { sha: headOf(pull) } });
  function runOf(commit: string) {
    const known = runs.find(({ head_sha }) => head_sha === commit);
    if (known) return Object.assign(known, { status: "completed", conclusion: ci(commit) ? "failure" : "success" });
    const output = { title: null, summary: null, text: null };
    runs.push({
      id: 900 + runs.length,
      name: "lint",
      head_sha: commit,
      status: "queued",
      conclusion: null,
      app: { slug: "github-actions" },
      output,
    });
    return runs.at(-1);
  }
  function open(body) {
    if (!body.title || git("rev-list", `${body.base}..${headOf(body)}`) === "") return undefined;
    const number = state.pulls.length + 1;
    state.pulls.push({ ...body, number, state: "open", html_url: `http://${HOST}/acme/app/pull/${number}` });
    return shown(state.pulls.at(-1));
  }
  function logOf(id: string) {
    const lines = [
      ci(runs[Number(id) - 900].head_sha),
      "##[error]Process completed with exit code 1.",
      "Post job cleanup.",
    ];
    return lines.map((line) => `2027-01-01T00:00:00.0000000Z ${line}\n`).join("");
  }
  function graphql({ query, variables }) {
    if (query.includes("IssueByNumber"))
      return { data: { repository: { hasIssuesEnabled: true, issue: state.issues[variables.number] } } };
    const [, list] = /(\w+)\(first: 100, after: \$endCursor\)/.exec(query) ?? [];
    if (list) {
      const end = Number(variables?.endCursor ?? 0) + PAGE;
      const pageInfo = { hasNextPage: end < state[list].length, endCursor: String(end) };
      return {
        data: { repository: { pullRequest: { [list]: { pageInfo, nodes: state[list].slice(end - PAGE, end) } } } },
      };
    }
    const name = `${variables.owner}/${variables.name}`;
    return {
      data: { repository: { url: `http://${HOST}/${state.moved[name] ?? name}`, defaultBranchRef: { name: "main" } } },
    };
  }

  const routes: Record<string, (part: string, body, url: URL) => unknown> = {
    "POST /graphql": (_, body) => graphql(body),
    "GET pulls": (_, _body, url) => state.pulls.filter(({ head }) => head === url.searchParams.get("head")).map(shown),
    "POST pulls": (_, body) => open(body),
    "GET pulls/(\\d+)": (number) => shown(state.pulls[Number(number) - 1]),
    "PATCH pulls/(\\d+)": (number, body) => shown(Object.assign(state.pulls[Number(number) - 1], body)),
    "GET commits/(\\w+)/check-runs": (commit) => ({ total_count: 1, check_runs: [runOf(commit)] }),
    "GET commits/\\w+/status": () => ({ state: "pending", statuses: [] }),
    "GET actions/jobs/(\\d+)/logs": (id) => new URL(`http://${HOST}/logs/${id}`),
    "GET /logs/(\\d+)": logOf,
  };
  const server = createServer(async (request, response) => {
    const url = new URL(request.url);
    const body = JSON.parse((await text(request)) || "{}");
    const line = `${request.method} ${url.pathname.replace("/repos/acme/app/", "")}`;
    const [pattern, route] = Object.entries(routes).find(([pattern]) => new RegExp(`^${pattern}$`).test(line)) ?? [];
    const answer = route?.(new RegExp(pattern).exec(line)[1], body, url);
    if (answer instanceof URL) return response.writeHead(302, { location: answer.href }).end();
    if (typeof answer === "string") return response.writeHead(200, { "content-type": "text/plain" }).end(answer);
    response.writeHead(answer ? 200 : 404, { "content-type": "application/json; charset=utf-8" });
    response.end(JSON.stringify(answer ?? { message: "Not Found" }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());

  const ssh = sandbox.write("git-over-ssh", `#!/bin/sh\ncd "${sandbox.root}" && eval "$2"\n`);
  chmodSync(ssh, 0o755);
  const proxy = `HTTP_PROXY=http://127.0.0.1:${server.address().port}`;
  const gh = execFileSync("sh", ["-c", "command -v gh"], { encoding: "utf8" }).trim();
  const variables = `${proxy} GH_HOST=${HOST} GH_TOKEN=for-the-mock GH_TELEMETRY=false DO_NOT_TRACK=1`;
  chmodSync(sandbox.write("bin/gh", `#!/bin/sh\n${variables} exec "${gh}" "$@"\n`), 0o755);
  sandbox.git("clone", "--quiet", "--bare", ".", bare);
  sandbox.git("config", "core.sshCommand", ssh);
  sandbox.git("config", "ssh.variant", "simple");
  sandbox.git("remote", "add", "origin", `git@${HOST}:acme/app.git`);
  return { ...state, git, bare };
}
