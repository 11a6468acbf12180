import { existsSync } from "node:fs";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { runCommand } from "../../process/command.ts";
import { confinementFor } from "../../process/sandbox/index.ts";
import { Refusal } from "../../team/refusal.ts";
import { quote } from "../../team/text.ts";
import type { Checkout } from "../checkout.ts";
import { attempt } from "../git.ts";
import type { Site } from "./site.ts";

const HOOK_SECONDS = 60;

export function withTrailers(message: string, task_id: string, member: string): string {
  return `${message}\n\nCrewline-Task: ${task_id}\nCrewline-Member: ${member}`;
}

async function mayHaveHook({ root, commonDirectory }: Checkout): Promise<boolean> {
  if (existsSync(join(commonDirectory, "hooks", "commit-msg"))) return true;
  const { stdout } = await attempt(root, ["config", "--show-scope", "--get-regexp", "^(core\\.hookspath$|hook\\.)"]);
  // The setting from the command line is Crewline's own, which turns hooks off.
  return stdout.split("\n").some((line) => line !== "" && !line.startsWith("command\t"));
}

/**
 * Has the `commit-msg` hook of the person's checkout judge a message, and returns the message as the hook leaves it.
 * A worktree lacks hooks that are in an ignored folder, as Husky's are.
 */
export async function judgeMessage(
  { team, project, signal }: Site,
  message: string,
  nextStep: string,
): Promise<string> {
  if (!(await mayHaveHook(project))) return message;
  const folder = await mkdtemp(join(tmpdir(), "crewline-message-"));
  const file = join(folder, "COMMIT_EDITMSG");
  try {
    await writeFile(file, `${message}\n`);
    const confinement = await confinementFor(team, await team.peek(({ state }) => state.settings), folder);
    const command = ["git", "hook", "run", "--ignore-missing", "commit-msg", "--", file];
    const { failure, output } = await runCommand({
      command,
      cwd: project.root,
      seconds: HOOK_SECONDS,
      confinement,
      signal,
    });
    if (!failure) return await readFile(file, "utf8");
    const cause = `The project's commit-msg hook ${failure} on a message that starts ${quote(message.split("\n")[0] ?? "")}.`;
    throw new Refusal("MESSAGE_REFUSED", cause, `${nextStep}${output && ` The hook says:\n${output}`}`);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
