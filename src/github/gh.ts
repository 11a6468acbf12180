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
        const code = stderr.includes("(HTTP 404)") ? "GITHUB_NOT_FOUND" : "GITHUB_FAILED";
        const said = excerpt(stderr || error.message, 400).replace(/\.$/, "");
        reject(new Refusal(code, `gh ${args.slice(0, 2).join(" ")} failed: ${said}.`, "Put that right and try again."));
      }
    });
    child.stdin?.on("error", () => {}).end(input);
  });
}

/** The repository that `gh` takes a folder to belong to: of a fork, the upstream one. */
export class Repository {
  readonly defaultBranch: string;
  readonly #cwd: string;
  readonly #url: URL;

  static async of(cwd: string): Promise<Repository> {
    const { url, defaultBranchRef } = JSON.parse(await gh(cwd, ["repo", "view", "--json", "url,defaultBranchRef"]));
    return new Repository(cwd, new URL(url), defaultBranchRef.name);
  }

  private constructor(cwd: string, url: URL, defaultBranch: string) {
    this.#cwd = cwd;
    this.#url = url;
    this.defaultBranch = defaultBranch;
  }

  /** `path` is below the repository in the REST API. */
  text(path: string, flags: readonly string[] = [], input?: string): Promise<string> {
    const { hostname, pathname } = this.#url;
    return gh(this.#cwd, ["api", `repos${pathname}/${path}`, "--hostname", hostname, ...flags], input);
  }

  async get<T>(path: string): Promise<T> {
    return JSON.parse(await this.text(path));
  }

  /** Every page of a list, which may be under a key. */
  async list<T>(path: string, key = ""): Promise<T[]> {
    const lines = await this.text(`${path}?per_page=100`, ["--paginate", "--jq", `.${key}[] | @json`]);
    return lines.split("\n").flatMap((line) => (line ? JSON.parse(line) : []));
  }

  async send<T>(method: "POST" | "PATCH", path: string, body: object): Promise<T> {
    return JSON.parse(await this.text(path, ["--method", method, "--input", "-"], JSON.stringify(body)));
  }
}
