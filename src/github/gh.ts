import { execFile } from "node:child_process";
import { Refusal } from "../team/refusal.ts";
import { excerpt } from "../team/text.ts";

const MAX_OUTPUT_BYTES = 256 * 1024 * 1024;
const TIMEOUT_MS = 120_000;
const NOT_LOGGED_IN = 4;
const ELSEWHERE = /known GitHub host|correspond to the GH_HOST|no git remotes/;
/** The person's own settings must not colour or page what is parsed here. */
const PLAIN = { GH_PROMPT_DISABLED: "1", GH_NO_UPDATE_NOTIFIER: "1", GH_FORCE_TTY: "", CLICOLOR_FORCE: "" };

/** Runs the person's `gh`. It is refused with NO_GITHUB where that is missing, logged out, or of no use for this remote. */
export function gh(cwd: string, args: readonly string[], input = ""): Promise<string> {
  return new Promise((resolve, reject) => {
    const options = { cwd, env: { ...process.env, ...PLAIN }, maxBuffer: MAX_OUTPUT_BYTES, timeout: TIMEOUT_MS };
    const child = execFile("gh", args, options, (error, stdout, stderr) => {
      const absent = (cause: string, nextStep: string): void => reject(new Refusal("NO_GITHUB", cause, nextStep));
      if (!error) resolve(stdout);
      else if (error.code === "ENOENT") absent("gh is not installed.", "Install the GitHub CLI.");
      else if (error.code === NOT_LOGGED_IN) absent("gh is not logged in.", "Run `gh auth login`.");
      else if (ELSEWHERE.test(stderr)) absent("No remote is on a GitHub that gh knows.", "See `gh auth status`.");
      else {
        const said = excerpt(stderr || error.message, 400).replace(/\.$/, "");
        reject(
          new Refusal(
            "GITHUB_FAILED",
            `gh ${args.slice(0, 2).join(" ")} failed: ${said}.`,
            "Put that right and try again.",
          ),
        );
      }
    });
    child.stdin?.on("error", () => {}).end(input);
  });
}

function jsonLines<T>(output: string): T[] {
  return output.split("\n").flatMap((line) => (line ? JSON.parse(line) : []));
}

/** A repository on GitHub. */
export class Repository {
  readonly defaultBranch: string;
  readonly #cwd: string;
  readonly #url: URL;

  /** Without a name, the one that `gh` takes the folder to belong to: of a fork, the upstream one. */
  static async of(cwd: string, ...name: string[]): Promise<Repository> {
    const shown = await gh(cwd, ["repo", "view", ...name, "--json", "url,defaultBranchRef"]);
    const { url, defaultBranchRef } = JSON.parse(shown);
    return new Repository(cwd, new URL(url), defaultBranchRef.name);
  }

  private constructor(cwd: string, url: URL, defaultBranch: string) {
    this.#cwd = cwd;
    this.#url = url;
    this.defaultBranch = defaultBranch;
  }

  /** As in `owner/name`. */
  get name(): string {
    return this.#url.pathname.slice(1);
  }

  isNamed(name: string): boolean {
    return name.toLowerCase() === this.name.toLowerCase();
  }

  /** The repository of this name on the same host. GitHub knows one that has moved by its old name too. */
  async beside(name: string): Promise<Repository> {
    return this.isNamed(name) ? this : Repository.of(this.#cwd, `${this.#url.hostname}/${name}`);
  }

  /** `path` is below the repository in the REST API. */
  text(path: string, flags: readonly string[] = [], input?: string): Promise<string> {
    return gh(this.#cwd, ["api", `repos/${this.name}/${path}`, "--hostname", this.#url.hostname, ...flags], input);
  }

  async get<T>(path: string): Promise<T> {
    return JSON.parse(await this.text(path));
  }

  /** Every page of the list under a key. */
  async list<T>(path: string, key: string): Promise<T[]> {
    return jsonLines(await this.text(`${path}?per_page=100`, ["--paginate", "--jq", `.${key}[] | @json`]));
  }

  /** Every page of one of a pull request's lists in the GraphQL API. */
  async ofPullRequest<T>(number: number, list: string, fields: string): Promise<T[]> {
    const [owner, name] = this.name.split("/");
    const page = `${list}(first: 100, after: $endCursor) { pageInfo { hasNextPage endCursor } nodes { ${fields} } }`;
    const query = `query($endCursor: String) { repository(owner: "${owner}", name: "${name}") { pullRequest(number: ${number}) { ${page} } } }`;
    const flags = ["--paginate", "--jq", `.data.repository.pullRequest.${list}.nodes[] | @json`];
    return jsonLines(
      await gh(this.#cwd, ["api", "graphql", "--hostname", this.#url.hostname, "-f", `query=${query}`, ...flags]),
    );
  }

  async send<T>(method: "POST" | "PATCH", path: string, body: object): Promise<T> {
    return JSON.parse(await this.text(path, ["--method", method, "--input", "-"], JSON.stringify(body)));
  }
}
