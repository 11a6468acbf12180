import { spawn } from "node:child_process";
import { once } from "node:events";
import { stripVTControlCharacters } from "node:util";
import { JOIN_VARIABLE, TEAM_VARIABLES } from "../journal/variables.ts";
import { messageOf, Refusal } from "../team/refusal.ts";
import type { Check } from "../team/tasks/check.ts";
import { excerpt } from "../team/text.ts";
import { drained } from "./drain.ts";
import { endProcessTree, newProcessTree, TREE_VARIABLE } from "./tree.ts";

/** Test runners sum up at the end, so that is the part to keep. At three bytes each, this fits in a result. */
const OUTPUT_CHARACTERS = 2_500;
const GRACE_MS = 1_000;

/** The check runs the author's code, which gets no way to act in the team. */
function environment(mark: string): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => !TEAM_VARIABLES.includes(name));
  // With no descriptor at all, a `crewline` command would act as the person. An empty one is refused.
  return { ...Object.fromEntries(inherited), [JOIN_VARIABLE]: "", [TREE_VARIABLE]: mark };
}

/** Runs the command to its end or its timeout, and leaves none of its processes behind. */
async function execute(
  { command, seconds }: Check,
  cwd: string,
  signal?: AbortSignal,
): Promise<{ failure?: string; output: string }> {
  const tree = newProcessTree();
  const child = spawn(command, {
    cwd,
    env: environment(tree.mark),
    shell: true,
    stdio: ["ignore", "pipe", "pipe"],
    windowsHide: true,
  });
  const streams = [child.stdout, child.stderr];
  let output = "";
  for (const stream of streams) {
    stream.setEncoding("utf8").on("data", (text: string) => {
      output = (output + text).slice(-OUTPUT_CHARACTERS);
    });
  }
  const timeout = AbortSignal.timeout(Math.ceil(seconds * 1_000));
  const failure = await once(child, "exit", { signal: AbortSignal.any(signal ? [timeout, signal] : [timeout]) }).then(
    ([code, killedBy]) => (code === 0 ? undefined : killedBy ? `was killed by ${killedBy}` : `exited with ${code}`),
    (error) => (timeout.aborted ? `did not end within ${seconds} s` : `could not run in ${cwd} (${messageOf(error)})`),
  );
  const livePid = child.exitCode === null && child.signalCode === null ? child.pid : undefined;
  // A caller that cancels may be about to exit, and would then never get to the kill.
  await endProcessTree(tree, signal?.aborted ? 0 : GRACE_MS, livePid);
  await drained(streams);
  for (const stream of streams) stream.destroy();
  return { failure, output: stripVTControlCharacters(output).trim() };
}

/** Resolves if the check passes in `cwd`. Otherwise the refusal carries the end of its output. */
export async function runCheck(check: Check, cwd: string, signal?: AbortSignal): Promise<void> {
  const { failure, output } = await execute(check, cwd, signal);
  if (signal?.aborted)
    throw new Refusal("CHECK_ABORTED", "The check was ended early.", `Complete ${check.task_id} again.`);
  if (!failure) return;
  throw new Refusal(
    "CHECK_FAILED",
    `${check.task_id} is not complete: the team's check, \`${excerpt(check.command, 200)}\`, ${failure}.`,
    `Fix that, then complete it again.${output && ` Its output ends:\n${output}`}`,
  );
}
