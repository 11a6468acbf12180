import { Refusal } from "../team/refusal.ts";
import type { CliKind } from "../team/runs/settings.ts";
import type { Settings } from "../team/settings.ts";
import { didYouMean, listOf, quote, unique } from "../team/text.ts";
import { DRIVERS, type DriverEntry } from "./drivers/index.ts";
import { claudeTrusts, geminiTrusts } from "./trust.ts";

/** A kind of CLI with everything filled in. */
export interface Kind extends CliKind {
  driver: string;
  command: string;
  /** The variables that point it at another API, and give it that API's key. */
  endpointVariables?: { url?: string; key: string };
  /** Arguments that depend on the project that it works on. */
  argsIn?(project: string, env: NodeJS.ProcessEnv): string[];
}

const PRESETS = new Map<string, Kind>(
  Object.entries<Kind>({
    claude: {
      driver: "claude",
      command: "claude",
      endpointVariables: { url: "ANTHROPIC_BASE_URL", key: "ANTHROPIC_API_KEY" },
      // Without a terminal, Claude Code runs a folder's hooks whether or not the person has trusted it.
      argsIn: (project, env) => (claudeTrusts(project, env) ? [] : ["--setting-sources=user"]),
    },
    codex: { driver: "codex", command: "codex", endpointVariables: { key: "CODEX_API_KEY" } },
    gemini: {
      driver: "acp",
      command: "gemini",
      args: ["--acp", "--allowed-mcp-server-names=crewline"],
      endpointVariables: { url: "GOOGLE_GEMINI_BASE_URL", key: "GEMINI_API_KEY" },
      // A worktree of a trusted project is a new folder to Gemini CLI, where it would ignore the team's server.
      argsIn: (project, env) => (geminiTrusts(project, env) ? ["--skip-trust"] : []),
    },
    // These three follow their makers' manuals and have not been run.
    opencode: { driver: "acp", command: "opencode", args: ["acp"] },
    hermes: { driver: "acp", command: "hermes", args: ["acp"] },
    openclaw: { driver: "acp", command: "openclaw", args: ["acp"], tools: false },
  }),
);

function unknown(what: string, name: string, known: readonly string[]): Refusal {
  const nextStep = `${didYouMean(name, known)}Use: ${listOf(known)}.`;
  return new Refusal("INVALID_ARGUMENT", `There is no ${what} ${quote(name)}.`, nextStep);
}

export function driverNamed(name: string): DriverEntry {
  const entry = DRIVERS.get(name);
  if (!entry) throw unknown("driver", name, [...DRIVERS.keys()]);
  return entry;
}

function kindNames({ clis }: Settings): string[] {
  return unique([...PRESETS.keys(), ...Object.keys(clis)]);
}

/** Refuses a kind that would spend without bound while the person believes that a budget holds. */
export function requireBudgetHolds(settings: Settings, name: string): void {
  const inDollars = (["team_budget_usd", "member_budget_usd"] as const).find((budget) => settings[budget] > 0);
  const hasTokenBudget = settings.team_budget_tokens > 0 || settings.member_budget_tokens > 0;
  if (!inDollars || hasTokenBudget || !driverNamed(resolveKind(settings, name).driver).omitsCost) return;
  const nextStep = `The person can add a budget that does: crewline init --set ${inDollars.replace("usd", "tokens")}=N`;
  throw new Refusal("INVALID_CONFIG", `${name} reports no cost, so ${inDollars} would not bind it.`, nextStep);
}

/** A model only ever names a kind. What runs is up to the presets and the person's settings. */
export function resolveKind(settings: Settings, name: string): Kind {
  const declared = Object.hasOwn(settings.clis, name) ? settings.clis[name] : undefined;
  const preset = PRESETS.get(declared?.extends ?? name);
  if (!preset && !declared) throw unknown("kind of CLI", name, kindNames(settings));
  if (!preset && declared?.extends) throw unknown("preset", declared.extends, [...PRESETS.keys()]);
  const { driver = "command", command, ...rest } = { ...preset, ...declared };
  driverNamed(driver);
  if (!command) throw new Refusal("INVALID_CONFIG", `clis.${name} has no command.`, "Give it one, or use extends.");
  // The person's arguments come first, so that `npx` with a package's name works as the command.
  const args = [...(declared?.args ?? []), ...(preset?.args ?? [])];
  return { ...rest, driver, command, args, tools: driver !== "command" && rest.tools !== false };
}
