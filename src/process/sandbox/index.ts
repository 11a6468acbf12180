import { execFile } from "node:child_process";
import { backendOf } from "../../journal/backend.ts";
import type { TeamJournal } from "../../journal/team-journal.ts";
import type { Settings } from "../../team/settings.ts";
import { bubblewrap } from "./bubblewrap.ts";
import { type Confinement, layoutOf, type Sandbox } from "./layout.ts";
import { seatbelt } from "./seatbelt.ts";

export type { Confinement };

const SANDBOXES: Partial<Record<NodeJS.Platform, Sandbox>> = { linux: bubblewrap, darwin: seatbelt };

interface NoSandbox {
  cause: string;
  fix: string;
}

/** What to start in place of a command. */
interface Confined {
  argv: string[];
  /** A file that it expects to find open as descriptor 3. */
  input?: string;
}

let hasWorked = false;

/** Why this host cannot confine a command, if it cannot. Containers and AppArmor can forbid an installed sandbox. */
export async function whyNoSandbox(): Promise<NoSandbox | undefined> {
  const sandbox = SANDBOXES[process.platform];
  if (!sandbox) return { cause: "Crewline has no sandbox for this system", fix: "On Windows, run Crewline in WSL 2." };
  if (hasWorked) return undefined;
  const [program = "", ...args] = [...sandbox.wrap({ rules: [] }, "/").argv, "/bin/sh", "-c", ":"];
  return new Promise((resolve) => {
    execFile(program, args, (error, _stdout, stderr) => {
      hasWorked = !error;
      if (!error) resolve(undefined);
      else if (error.code === "ENOENT") resolve({ cause: `${program} is not installed`, fix: sandbox.toInstall });
      else resolve({ cause: stderr.trim().split("\n")[0] || `${program} cannot run`, fix: sandbox.toAllow });
    });
  });
}

/** What to tell a person who sets a command that would be confined, where it cannot be. */
export async function unconfinedNotice(settings: Settings, changed: object): Promise<string | undefined> {
  const isSet = (["check_command", "setup_command"] as const).some((name) => name in changed && settings[name]);
  const missing = isSet && settings.check_sandbox ? await whyNoSandbox() : undefined;
  return (
    missing && `The check and the set-up will run teammates' code with no sandbox: ${missing.cause}. ${missing.fix}`
  );
}

/** The limits for a command that may write the checkout at `root`, unless the person has turned them off. */
export async function confinementFor(
  team: Pick<TeamJournal, "journal">,
  settings: Settings,
  root: string,
): Promise<Confinement | undefined> {
  if (!settings.check_sandbox) return undefined;
  const { files, variables } = backendOf(team.journal).secrets;
  return {
    root,
    writable: settings.check_writable,
    hidden: files,
    hiddenVariables: variables,
  };
}

/** Wraps a command in this host's sandbox. There is no answer where none can run. */
export async function confine(
  argv: readonly string[],
  cwd: string,
  confinement: Confinement,
): Promise<Confined | undefined> {
  if (await whyNoSandbox()) return undefined;
  const wrapper = SANDBOXES[process.platform]?.wrap(layoutOf(confinement), cwd);
  return wrapper && { ...wrapper, argv: [...wrapper.argv, ...argv] };
}
