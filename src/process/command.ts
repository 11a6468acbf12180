import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync } from "node:fs";
import { stripVTControlCharacters } from "node:util";
import { outsideTeam } from "../journal/variables.ts";
import { messageOf } from "../team/refusal.ts";
import { drained } from "./drain.ts";
import { type Confinement, confine } from "./sandbox/index.ts";
import { Secrets } from "./secrets.ts";
import { endProcessTree, newProcessTree, TREE_VARIABLE, watchProcessTree } from "./tree.ts";

/** Test runners sum up at the end, so that is the part to keep. At three bytes each, this fits in a result. */
const OUTPUT_CHARACTERS = 2_500;
/** More is held until the secrets are hidden, since one that is cut in two would not be recognised. */
const HELD_CHARACTERS = 20_000;
const GRACE_MS = 1_000;
const SANDBOX_NOTE =
  "(It ran in a sandbox. If that stopped it, the person can add paths to check_writable, or set check_sandbox=false.)";

export interface Command {
  /** A line for the shell, or a program and its arguments. */
  command: string | readonly string[];
  cwd: string;
  seconds: number;
  confinement?: Confinement;
  /** Added to this process's environment. */
  env?: Record<string, string>;
  signal?: AbortSignal;
}

export interface CommandResult {
  /** Reads like "exited with 1". */
  failure?: string;
  /** The end of its output, without secrets. After a failure in the sandbox, a last line names the settings for that. */
  output: string;
}

/** The command runs a teammate's code, which gets no way to act in the team. */
function environment({ env, confinement }: Command, mark: string): NodeJS.ProcessEnv {
  return { ...outsideTeam({ ...process.env, ...env }, confinement?.hiddenVariables), [TREE_VARIABLE]: mark };
}

function start(command: Command["command"], cwd: string, env: NodeJS.ProcessEnv, input?: string): ChildProcess {
  const shell = typeof command === "string";
  const [program = "", ...args] = shell ? [command] : command;
  const files = input ? [openSync(input, "r")] : [];
  try {
    return spawn(program, args, { cwd, env, shell, stdio: ["ignore", "pipe", "pipe", ...files], windowsHide: true });
  } finally {
    for (const file of files) closeSync(file);
  }
}

/** Runs a command to its end or its timeout, and leaves none of its processes behind. */
export async function runCommand(job: Command): Promise<CommandResult> {
  const { command, cwd, seconds, confinement, signal } = job;
  const couldNotRun = (error: unknown): string => `could not run in ${cwd} (${messageOf(error)})`;
  const tree = newProcessTree();
  let child: ChildProcess;
  let isConfined: boolean;
  try {
    const argv = typeof command === "string" ? ["/bin/sh", "-c", command] : command;
    const confined = confinement && (await confine(argv, cwd, confinement));
    isConfined = confined !== undefined;
    child = start(confined?.argv ?? command, cwd, environment(job, tree.mark), confined?.input);
  } catch (error) {
    return { failure: couldNotRun(error), output: "" };
  }
  // An abort that came before the wait would leave a failure to start with no listener.
  child.on("error", () => {});
  watchProcessTree(tree, child.pid);
  const streams = [child.stdout, child.stderr].flatMap((stream) => stream ?? []);
  let output = "";
  for (const stream of streams) {
    stream.setEncoding("utf8").on("data", (text: string) => {
      output = (output + text).slice(-HELD_CHARACTERS);
    });
  }
  const timeout = AbortSignal.timeout(Math.ceil(seconds * 1_000));
  const failure = await once(child, "exit", { signal: AbortSignal.any(signal ? [timeout, signal] : [timeout]) }).then(
    ([code, killedBy]) => (code === 0 ? undefined : killedBy ? `was killed by ${killedBy}` : `exited with ${code}`),
    (error) => (timeout.aborted ? `did not end within ${seconds} s` : couldNotRun(error)),
  );
  const livePid = child.exitCode === null && child.signalCode === null ? child.pid : undefined;
  // A caller that cancels may be about to exit, and would then never get to the kill.
  await endProcessTree(tree, signal?.aborted ? 0 : GRACE_MS, livePid);
  await drained(streams);
  for (const stream of streams) stream.destroy();
  const printed = new Secrets(process.env).exact(stripVTControlCharacters(output)).slice(-OUTPUT_CHARACTERS).trim();
  return { failure, output: failure && isConfined ? `${printed}\n${SANDBOX_NOTE}`.trim() : printed };
}
