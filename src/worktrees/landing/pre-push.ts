import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { runCommand } from "../../process/command.ts";
import { isExecutable } from "../../process/launcher.ts";
import { confinementFor } from "../../process/sandbox/index.ts";
import { Refusal } from "../../team/refusal.ts";
import type { Checkout } from "../checkout.ts";
import { attempt } from "../git.ts";
import { checkOutClean, withCheckFolder } from "../scratch.ts";
import { portVariable, warmUp } from "../warm/index.ts";
import type { Site } from "./site.ts";

export interface Push {
  remote: string;
  url: string;
  branch: string;
  commit: string;
  /** Where the remote's branch stands, unless it is new. */
  head?: string;
}

/** The hook of the person's checkout. A worktree lacks it if it is in an ignored folder, as Husky's is. */
async function hookFile({ root, commonDirectory }: Checkout): Promise<string | undefined> {
  const { stdout } = await attempt(root, ["config", "--show-scope", "--type=path", "--get-all", "core.hooksPath"]);
  // The setting from the command line is Crewline's own, which turns hooks off.
  const folder = [...stdout.matchAll(/^(?!command\t)\w+\t(.*)$/gm)].at(-1)?.[1] ?? join(commonDirectory, "hooks");
  const file = resolve(root, folder, "pre-push");
  return isExecutable(file) ? file : undefined;
}

/** From 2.54, git's config can define hooks too. */
async function hasConfiguredHook({ root }: Checkout): Promise<boolean> {
  return (await attempt(root, ["config", "--get-regexp", "^hook\\..*\\.event$", "^pre-push$"])).code === 0;
}

/**
 * Has the person's `pre-push` hooks judge a push. Many look at HEAD or run the tests, so they get a clean checkout of
 * the commit. That is a teammate's code, so they run in the check's sandbox.
 */
export async function judgePush(site: Site, { remote, url, branch, commit, head }: Push): Promise<void> {
  const { team, project, signal } = site;
  const [file, isConfigured] = [await hookFile(project), await hasConfiguredHook(project)];
  if (!file && !isConfigured) return;
  const settings = await team.peek(({ state }) => state.settings);
  const folder = await mkdtemp(join(tmpdir(), "crewline-push-"));
  const input = join(folder, "refs");
  const runConfigured = ["git", "-c", "core.hooksPath=/dev/null", "hook", "run", "--ignore-missing"];
  const hooks = [
    ...(isConfigured ? [[...runConfigured, `--to-stdin=${input}`, "pre-push", "--"]] : []),
    ...(file ? [["sh", "-c", '"$@" <"$0"', input, file]] : []),
  ];
  try {
    await writeFile(input, `HEAD ${commit} refs/heads/${branch} ${head ?? "0".repeat(commit.length)}\n`);
    await withCheckFolder(project, team.name, async (path) => {
      const checkout = await checkOutClean(project, path, { base: commit, commit });
      await warmUp(team, project, checkout, signal);
      const limits = await confinementFor(team, settings, checkout.root);
      for (const hook of hooks) {
        const { failure, output } = await runCommand({
          command: [...hook, remote, url],
          cwd: checkout.root,
          seconds: settings.check_timeout_s,
          // The pre-commit framework starts with `git write-tree`, which locks the index.
          confinement: limits && { ...limits, readable: file ? [dirname(file)] : [], mayLockIndex: true },
          // Git LFS's own hook would upload before the others have had their say.
          env: { ...portVariable(checkout), GIT_LFS_SKIP_PUSH: "1" },
          signal,
        });
        if (!failure || signal?.aborted) continue;
        const nextStep =
          "Add a task that fixes it. To rewrite the commits instead, run `crewline merge`. --no-verify skips the hook.";
        const cause = `Your pre-push hook ${failure}, so nothing was pushed.`;
        throw new Refusal("PUSH_REFUSED", cause, `${nextStep}${output && ` The hook says:\n${output}`}`);
      }
    });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
