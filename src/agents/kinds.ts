import { Refusal } from "../team/refusal.ts";
import type { CliKind } from "../team/runs/settings.ts";
import type { Settings } from "../team/settings.ts";
import { didYouMean, listOf, quote, unique } from "../team/text.ts";
import { DRIVERS, type DriverEntry } from "./drivers/index.ts";
import { loadVendors, type Vendors } from "./vendors/index.ts";
import type { Vendor } from "./vendors/vendor.ts";

/** A kind of CLI with everything filled in. */
export interface Kind extends CliKind {
  driver: string;
  command: string;
  vendor?: Vendor;
}

function unknown(what: string, name: string, known: readonly string[]): Refusal {
  const nextStep = `${didYouMean(name, known)}Use: ${listOf(known)}.`;
  return new Refusal("INVALID_ARGUMENT", `There is no ${what} ${quote(name)}.`, nextStep);
}

export function driverNamed(name: string): DriverEntry {
  const entry = DRIVERS.get(name);
  if (!entry) throw unknown("driver", name, [...DRIVERS.keys()]);
  return entry;
}

/** Refuses a kind that would spend without bound while the person believes that a budget holds: the team's, or a run's own. */
export async function requireBudgetHolds(settings: Settings, name: string, hasOwnBudget = false): Promise<void> {
  const inDollars = (["team_budget_usd", "member_budget_usd"] as const).find((budget) => settings[budget] > 0);
  const hasTokenBudget = settings.team_budget_tokens > 0 || settings.member_budget_tokens > 0;
  if (!inDollars && !hasTokenBudget && !hasOwnBudget) return;
  const { driver, vendor } = await resolveKind(settings, name);
  if (vendor?.omitsUsage) {
    const cause = `${vendor.title} reports neither tokens nor cost, so the budget would not bind it.`;
    throw new Refusal("INVALID_CONFIG", cause, "Use another CLI.");
  }
  if (!inDollars || hasTokenBudget || !driverNamed(driver).omitsCost) return;
  const nextStep = `The person can add a budget that does: crewline init --set ${inDollars.replace("usd", "tokens")}=N`;
  throw new Refusal("INVALID_CONFIG", `${name} reports no cost, so ${inDollars} would not bind it.`, nextStep);
}

/** Refuses one maker's model for another's CLI, which would accept it and then fail every turn. */
export async function requireModelFits(settings: Settings, name: string, model: string | undefined): Promise<void> {
  const vendors = await loadVendors();
  const { vendor, models } = kindAmong(vendors, settings, name);
  const { strategy, models: pool } = settings.model_pool;
  const isPooled = pool.some((entry) => entry.cli === name && (entry.model === model || strategy === "router"));
  if (!model || !vendor?.models || models?.length || isPooled) return;
  const maker = [...vendors.values()].find((other) => other !== vendor && other.models?.test(model));
  if (!maker) return;
  const nextStep = `Name one of its own. If its provider does serve this one, the person can list it in clis.${name}.models.`;
  throw new Refusal(
    "INVALID_ARGUMENT",
    `${quote(model)} is a model of ${maker.title}, not of ${vendor.title}.`,
    nextStep,
  );
}

/** Looks a kind up by name. A model can only name one: the presets and the person's settings decide what runs. */
export async function resolveKind(settings: Settings, name: string): Promise<Kind> {
  return kindAmong(await loadVendors(), settings, name);
}

/** Refuses a declared kind that cannot work. A misspelt fallback would otherwise show only once it was needed. */
export function checkKind(vendors: Vendors, settings: Settings, name: string): void {
  for (const fallback of kindAmong(vendors, settings, name).fallback ?? []) kindAmong(vendors, settings, fallback);
}

/** The synchronous form of `resolveKind`, for use inside a transaction. */
export function kindAmong(vendors: Vendors, { clis }: Settings, name: string): Kind {
  const declared = Object.hasOwn(clis, name) ? clis[name] : undefined;
  const base = vendors.get(declared?.extends ?? name);
  const preset = base?.preset;
  if (!preset && !declared) throw unknown("kind of CLI", name, unique([...vendors.keys(), ...Object.keys(clis)]));
  if (!preset && declared?.extends) throw unknown("preset", declared.extends, [...vendors.keys()]);
  const { driver = "command", command, ...rest } = { ...preset, ...declared };
  driverNamed(driver);
  if (!command) throw new Refusal("INVALID_CONFIG", `clis.${name} has no command.`, "Give it one, or use extends.");
  // The person's arguments come first, so that `npx` with a package's name works as the command.
  const args = [...(declared?.args ?? []), ...(preset?.args ?? [])];
  // A program that speaks Claude Code's or Codex's own protocol is that CLI, whatever its kind is called.
  const vendor = vendors.get(driver) ?? base;
  return { ...rest, driver, command, args, vendor, tools: driver !== "command" && rest.tools !== false };
}
