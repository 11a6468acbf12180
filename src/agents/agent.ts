import { type Launcher, localLauncher } from "../process/launcher.ts";
import { newProcessTree, type ProcessTree } from "../process/tree.ts";
import { messageOf, Refusal } from "../team/refusal.ts";
import { asSentence } from "../team/runs/lifecycle.ts";
import type { ModelChoice } from "../team/runs/state.ts";
import type { Settings } from "../team/settings.ts";
import { isPreapproved } from "./allowed.ts";
import type { Decision, DriverOptions, PermissionRequest, RunningCli } from "./drivers/driver.ts";
import { withoutParent } from "./environment.ts";
import { driverNamed, type Kind, resolveKind } from "./kinds.ts";
import { pathsToProtect, programOf } from "./program.ts";
import { Redactor } from "./redact.ts";

const START_TIMEOUT_MS = 90_000;

export interface AgentOptions extends ModelChoice, Omit<DriverOptions, "launcher" | "program"> {
  settings: Settings;
  /** The name of a kind. */
  cli: string;
  cwd: string;
  /** The folder that `cwd` is a worktree of. Whether the person trusts that folder decides what the CLI loads. */
  project?: string;
  /** Marks the agent's processes, so that another process can find and end them. */
  tree?: ProcessTree;
  /** The environment to start from. The default is this process's. */
  env?: NodeJS.ProcessEnv;
  /** Aborting it cancels a start that has not finished. */
  signal?: AbortSignal;
}

export interface Agent extends RunningCli {
  /** Ends the CLI and everything that it started. No event follows. */
  stop(graceMs: number): Promise<void>;
}

type Placement = Pick<AgentOptions, "settings" | "cli" | "cwd" | "project" | "endpoint" | "server">;

function launcherFor(kind: Kind, env: NodeJS.ProcessEnv, tree: ProcessTree): Launcher {
  if (!kind.ssh) return localLauncher(env, tree);
  const cause = `This kind runs on ${kind.ssh}, which only a teammate that was spawned there can do.`;
  throw new Refusal("INVALID_CONFIG", cause, "Use a kind without ssh, or spawn a teammate of this one.");
}

/** Rejects when the start has taken too long, or is given up. */
function startTimeout(cli: string, signal: AbortSignal | undefined): { promise: Promise<never>; end(): void } {
  let end = (): void => {};
  const promise = new Promise<never>((_, reject) => {
    const giveUp = (): void => reject(new Error("The start was given up"));
    const timer = setTimeout(reject, START_TIMEOUT_MS, new Error(`${cli} was not up after ${START_TIMEOUT_MS} ms`));
    if (signal?.aborted) giveUp();
    signal?.addEventListener("abort", giveUp);
    end = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", giveUp);
    };
  });
  return { promise, end };
}

/** Refuses what `startAgent` would refuse before it starts anything: a missing program, folder or key. */
export async function checkAgent(placement: Placement): Promise<void> {
  const kind = await resolveKind(placement.settings, placement.cli);
  const env = await withoutParent(process.env);
  await launcherFor(kind, env, newProcessTree()).check(programOf(kind, placement, env));
}

/** Starts a CLI of a named kind, with safe defaults. If it does not come up, refuses and leaves nothing running. */
export async function startAgent(options: AgentOptions): Promise<Agent> {
  const kind = await resolveKind(options.settings, options.cli);
  const env = await withoutParent(options.env ?? process.env);
  const program = programOf(kind, options, env);
  const launcher = launcherFor(kind, env, options.tree ?? newProcessTree());
  const redactor = new Redactor({ ...env, ...program.env }, Object.keys(kind.env_from ?? {}));
  let isStopped = false;
  let launching: Promise<unknown> = Promise.resolve();

  const launch: Launcher["launch"] = (what) => {
    const child = isStopped ? Promise.reject(new Error("The agent is stopped")) : launcher.launch(what);
    launching = child.catch(() => {});
    return child;
  };
  const stop = async (graceMs: number): Promise<void> => {
    isStopped = true;
    await launching;
    await launcher.stop(graceMs);
  };
  const askPermission = async (request: PermissionRequest): Promise<Decision> => {
    if (!options.readOnly && isPreapproved(request, kind, env)) return { approved: true };
    return options.askPermission(redactor.request(request)).catch(() => ({ approved: false }));
  };
  const start = async (): Promise<RunningCli> =>
    (await driverNamed(kind.driver).load()).driver({
      ...options,
      launcher: { ...launcher, launch },
      program,
      server: kind.tools ? options.server : undefined,
      protectedRoots: pathsToProtect(options.protectedRoots),
      onEvent: (event) => isStopped || options.onEvent(redactor.event(event)),
      askPermission,
    });

  const timeout = startTimeout(options.cli, options.signal);
  try {
    const cli = await Promise.race([start(), timeout.promise]);
    const exited = cli.exited.then((exit) => ({ ...exit, cause: redactor.shown(exit.cause) }));
    return { ...cli, exited, login: program.login ?? cli.login, stop };
  } catch (error) {
    await stop(0);
    if (error instanceof Refusal) throw error;
    const cause = asSentence(redactor.shown(messageOf(error)));
    throw new Refusal("SPAWN_FAILED", cause, `Check that ${kind.command} works in a terminal.`);
  } finally {
    timeout.end();
  }
}
