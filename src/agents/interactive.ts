import { localLauncher, type Program } from "../process/launcher.ts";
import { newProcessTree } from "../process/tree.ts";
import { Refusal } from "../team/refusal.ts";
import type { Settings } from "../team/settings.ts";
import type { AgentOptions } from "./agent.ts";
import type { Interactive } from "./drivers/driver.ts";
import { withoutParent } from "./environment.ts";
import { driverNamed, resolveKind } from "./kinds.ts";
import { pathsToProtect, programOf } from "./program.ts";

/** Refuses a kind whose conversations cannot be opened in a terminal. */
export async function requireInteractive(settings: Settings, cli: string): Promise<Interactive> {
  const { interactive } = await driverNamed((await resolveKind(settings, cli)).driver).load();
  if (interactive) return interactive;
  const nextStep = "Follow it with `crewline logs NAME --follow`, and talk to it with `crewline send`.";
  throw new Refusal("INVALID_TARGET", "Only a Claude Code or Codex conversation can be opened.", nextStep);
}

/** The program that opens the conversation `resume` in a terminal. Its `env` is the whole environment. */
export async function interactiveProgram(options: Omit<AgentOptions, "onEvent" | "askPermission">): Promise<Program> {
  const { settings, cli } = options;
  const interactive = await requireInteractive(settings, cli);
  const inherited = await withoutParent(options.env ?? process.env);
  const program = programOf(await resolveKind(settings, cli), options, inherited);
  const launcher = localLauncher(inherited, newProcessTree());
  await launcher.check(program);
  const opened = await interactive({
    ...options,
    launcher,
    program,
    protectedRoots: pathsToProtect(options.protectedRoots),
    onEvent() {},
    askPermission: async () => ({ approved: false }),
  });
  // Unlike a launched CLI, this one really is in the person's terminal.
  const { TMUX, TMUX_PANE } = process.env;
  return { ...opened, env: { ...inherited, TMUX, TMUX_PANE, ...opened.env } as Program["env"] };
}
