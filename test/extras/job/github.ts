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
const PERMISSIONS = { maria: "write", reader: "read" };
const PAGE = 2;

/**
 * GitHub for the repository acme/app, as the sandbox's `origin`: a bare repository, and the API on a loopback port that
 * gh reaches as its proxy. `ci` gives the failure of a commit, if any. A check is queued when it is first asked for.
 */
export async function startGitHub(sandbox: CliSandbox, ci: (commit: string) => string | undefined = () => undefined) {
  const bare = join(sandbox.root, "acme/app.git");
  const git = (...args: string[]) =>
    execFileSync("git", ["-C", bare, ...args], { env: sandbox.env, encoding: "utf8" }).trim();
  const state = { pulls: [], reviews: [], comments: [], issues: {} };
  const runs = [];

  const shown = (pull) => ({ ...pull, head: { sha: git("rev-parse", pull.head.split(":")[1]) } });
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
    if (!body.title || git("rev-list", `${body.base}..${body.head.split(":")[1]}`) === "") return undefined;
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
    return { data: { repository: { url: `http://${HOST}/acme/app`, defaultBranchRef: { name: "main" } } } };
  }

  const routes: Record<string, (part: string, body, url: URL) => unknown> = {
    "POST /graphql": (_, body) => graphql(body),
    "GET pulls": (_, _body, url) => state.pulls.filter(({ head }) => head === url.searchParams.get("head")).map(shown),
    "POST pulls": (_, body) => open(body),
    "GET pulls/(\\d+)": (number) => shown(state.pulls[Number(number) - 1]),
    "PATCH pulls/(\\d+)": (number, body) => shown(Object.assign(state.pulls[Number(number) - 1], body)),
    "GET pulls/\\d+/(reviews|comments)": (kind) => state[kind],
    "GET commits/(\\w+)/check-runs": (commit) => ({ total_count: 1, check_runs: [runOf(commit)] }),
    "GET commits/\\w+/status": () => ({ state: "pending", statuses: [] }),
    "GET actions/jobs/(\\d+)/logs": (id) => new URL(`http://${HOST}/logs/${id}`),
    "GET /logs/(\\d+)": logOf,
    "GET collaborators/(.+)/permission": (login) => PERMISSIONS[login] && { permission: PERMISSIONS[login] },
  };
  const server = createServer(async (request, response) => {
    const url = new URL(request.url);
    const body = JSON.parse((await text(request)) || "{}");
    const line = `${request.method} ${url.pathname.replace("/repos/acme/app/", "")}`;
    const [pattern, route] = Object.entries(routes).find(([pattern]) => new RegExp(`^${pattern}$`).test(line)) ?? [];
    let answer = route?.(new RegExp(pattern).exec(line)[1], body, url);
    if (answer instanceof URL) return response.writeHead(302, { location: answer.href }).end();
    if (typeof answer === "string") return response.writeHead(200, { "content-type": "text/plain" }).end(answer);
    if (Array.isArray(answer)) {
      const page = Number(url.searchParams.get("page") ?? 1);
      url.searchParams.set("page", String(page + 1));
      if (answer.length > page * PAGE) response.setHeader("link", `<${url}>; rel="next"`);
      answer = answer.slice((page - 1) * PAGE, page * PAGE);
    }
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
