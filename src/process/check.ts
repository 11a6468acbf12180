import { Refusal } from "../team/refusal.ts";
import type { Check } from "../team/tasks/check.ts";
import { excerpt } from "../team/text.ts";
import { runCommand } from "./command.ts";
import type { Confinement } from "./sandbox/index.ts";

/** Resolves if the check passes in `cwd`. Otherwise the refusal carries the end of its output. */
export async function runCheck(
  check: Check,
  cwd: string,
  signal?: AbortSignal,
  confinement?: Confinement,
): Promise<void> {
  const { failure, output } = await runCommand({ ...check, cwd, confinement, signal });
  if (signal?.aborted)
    throw new Refusal("CHECK_ABORTED", "The check was ended early.", `Complete ${check.task_id} again.`);
  if (!failure) return;
  throw new Refusal(
    "CHECK_FAILED",
    `${check.task_id} is not complete: the team's check, \`${excerpt(check.command, 200)}\`, ${failure}.`,
    `Fix that, then complete it again.${output && ` Its output ends:\n${output}`}`,
  );
}
