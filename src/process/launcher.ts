import { once } from "node:events";
import { accessSync, constants, statSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import type { Readable, Writable } from "node:stream";
import { stripVTControlCharacters } from "node:util";
import { Refusal } from "../team/refusal.ts";
import { quote } from "../team/text.ts";
import { drained } from "./drain.ts";
import { endProcessTree, hasSurvivors, type ProcessTree, TREE_VARIABLE, watchProcessTree } from "./tree.ts";

export interface Program {
  command: string;
  args: readonly string[];
  /** Added to the launcher's own environment. It may hold secrets, so it must never reach a command line. */
  env: Record<string, string>;
  cwd: string;
  /** Whether its arguments will hold what other members wrote. */
  takesMail?: boolean;
}

export interface Exit {
  code: number | null;
  /** How it ended, with the last of its stderr. */
  cause: string;
  /** It had no chance to clean up. */
  wasKilled?: boolean;
}

export interface Child {
  pid?: number;
  stdin: Writable;
  stdout: Readable;
  exited: Promise<Exit>;
}

/** Where one agent's processes run. Drivers reach a CLI through this alone: by stdio, with no file or socket. */
export interface Launcher {
  /** Refuses if the program could not be launched. */
  check(program: Program): Promise<void>;
  launch(program: Program): Promise<Child>;
  /** Ends everything launched so far, and all that it started. */
  stop(graceMs: number): Promise<void>;
}

const STDERR_KEPT = 2_000;

export function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

export function locate({ command, cwd }: Pick<Program, "command" | "cwd">, env: NodeJS.ProcessEnv): string | undefined {
  const folders = /[\\/]/.test(command) ? ["."] : (env.PATH ?? env.Path ?? "").split(delimiter);
  const endings = [...(env.PATHEXT?.split(";") ?? []), ""];
  return folders
    .flatMap((folder) => endings.map((ending) => resolve(cwd, folder, command + ending)))
    .find(isExecutable);
}

/** Runs programs on this machine, in `env`, as members of `tree`. */
export function localLauncher(env: NodeJS.ProcessEnv, tree: ProcessTree): Launcher {
  let livePid: number | undefined;
  let groups: number[] = [];

  async function check(program: Program): Promise<void> {
    if (!statSync(program.cwd, { throwIfNoEntry: false })?.isDirectory()) {
      throw new Refusal("SPAWN_FAILED", `The folder ${program.cwd} does not exist.`, "Create it, or name another.");
    }
    const file = locate(program, { ...env, ...program.env });
    // cmd.exe ends an argument at its first line break, and a batch file's `%*` parses the rest again as commands.
    if (file && program.takesMail && /\.(cmd|bat)$/i.test(file)) {
      const cause = `${file} is a batch file, which cannot take a prompt safely as an argument.`;
      throw new Refusal("INVALID_CONFIG", cause, "Take {prompt} out of its args, and it gets the prompt on stdin.");
    }
    if (file) return;
    const nextStep = "Install it, or give its path as the kind's command.";
    throw new Refusal("CLI_NOT_INSTALLED", `${quote(program.command)} is not installed, or not on the PATH.`, nextStep);
  }

  async function launch(program: Program): Promise<Child> {
    await check(program);
    // On Windows the CLIs are .cmd shims, which only cross-spawn starts with their arguments intact.
    const { spawn } = await import("cross-spawn");
    const child = spawn(program.command, program.args, {
      cwd: program.cwd,
      env: { ...env, ...program.env, [TREE_VARIABLE]: tree.mark },
      detached: process.platform !== "win32",
      windowsHide: true,
    });
    livePid = child.pid;
    watchProcessTree(tree, child.pid);
    // A child that could not be started, as when file descriptors have run out, may have no streams.
    await once(child, "spawn");
    let stderr = "";
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      stderr = (stderr + text).slice(-STDERR_KEPT);
    });
    // Writing to a program that has gone is reported by its exit.
    child.stdin.on("error", () => {});
    const exited = new Promise<Exit>((done) => {
      child.once("exit", async (code, signal) => {
        if (livePid === child.pid) livePid = undefined;
        if (child.pid) groups = [...groups, child.pid].filter(hasSurvivors);
        await drained([child.stdout, child.stderr]);
        const lastLines = stripVTControlCharacters(stderr).trim().split("\n").slice(-3).join(" ");
        const how = signal ? `was ended by ${signal}` : `exited with code ${code}`;
        done({
          code,
          cause: `${program.command} ${how}${lastLines && `: ${lastLines}`}`,
          wasKilled: signal === "SIGKILL",
        });
      });
    });
    return { pid: child.pid, stdin: child.stdin, stdout: child.stdout, exited };
  }

  return { check, launch, stop: (graceMs) => endProcessTree(tree, graceMs, livePid, groups) };
}
