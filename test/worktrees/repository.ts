import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Project } from "../support/project.ts";

export function writeFiles(folder: string, files: Record<string, string>) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
}

/** Git as a person runs it. */
export function gitIn(env: Project["env"]) {
  return (cwd: string, ...args: string[]) =>
    execFileSync("git", ["-c", "user.name=Pat", "-c", "user.email=pat@example.com", ...args], {
      cwd,
      env,
      encoding: "utf8",
      stdio: "pipe",
      maxBuffer: Infinity,
    }).trimEnd();
}

/** Gives a scratch project a first commit of `files`. */
export function withFirstCommit(
  project: Pick<Project, "dir" | "env">,
  files: Record<string, string> = { "a.txt": "a\n" },
) {
  const git = gitIn(project.env);
  const commit = (cwd: string, changes: Record<string, string>) => {
    writeFiles(cwd, changes);
    git(cwd, "add", "--", ...Object.keys(changes));
    git(cwd, "commit", "-m", `Change ${Object.keys(changes).join(", ")}`);
    return git(cwd, "rev-parse", "HEAD");
  };
  /** All that a merge could disturb in a checkout. */
  const stateOf = (cwd: string) =>
    ["rev-parse HEAD", "status --porcelain -uall --no-renames", "diff", "diff --cached"].map((line) =>
      git(cwd, ...line.split(" ")),
    );
  commit(project.dir, files);
  return { git, commit, stateOf };
}
