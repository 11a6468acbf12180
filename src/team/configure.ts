import * as z from "zod";
import type { Draft } from "./draft.ts";
import type { EventOf } from "./events.ts";
import { parse } from "./parse.ts";
import { Refusal } from "./refusal.ts";
import { type Settings, settingsSchema } from "./settings-schema.ts";

export const SECRET_NAME = /((^|_)(API_?KEY|KEY|TOKEN|SECRET)|PASSWORD)$/i;
const URL_WITH_PASSWORD = /:\/\/[^/:@]*:[^/@]+@/;

export function invalidAt(path: PropertyKey[], cause: string, nextStep: string): Refusal {
  return new Refusal("INVALID_CONFIG", `${z.core.toDotPath(path)} ${cause}`, nextStep).within(path);
}

/** Settings go into the journal, so a credential must be named and not given. */
function refuseSecrets({ clis, model_pool }: Settings): void {
  for (const [kind, { env = {} }] of Object.entries(clis)) {
    for (const [name, value] of Object.entries(env)) {
      const path = ["clis", kind, "env", name];
      const nextStep = `Name the variable that holds the value instead: env_from: { ${name}: VARIABLE }`;
      if (/^\$(\w+|\{\w+\})$/.test(value)) throw invalidAt(path, "would not be expanded.", nextStep);
      if ((SECRET_NAME.test(name) && value !== "") || URL_WITH_PASSWORD.test(value))
        throw invalidAt(path, "would store a secret.", nextStep);
    }
  }
  for (const [index, { base_url = "" }] of model_pool.models.entries()) {
    if (!URL_WITH_PASSWORD.test(base_url)) continue;
    throw invalidAt(["model_pool", "models", index, "base_url"], "would store a password.", "Use api_key_env.");
  }
}

/** The values that `changes` gives to the settings that it names. */
export function parseChanges(changes: Record<string, unknown>): Partial<Settings> {
  const parsed = parse(settingsSchema, changes, { code: "INVALID_CONFIG", noun: "setting" });
  refuseSecrets(parsed);
  return Object.fromEntries(Object.entries(parsed).filter(([name]) => name in changes));
}

/** Changes the named settings; an empty value restores the default. Even with no change, it creates the team. */
export function configure(draft: Draft, changes: Record<string, unknown>): Settings {
  const { state } = draft;
  const wanted: Record<string, unknown> = parseChanges(changes);
  const current: Record<string, unknown> = state.settings;
  const changed = Object.keys(changes).filter((key) => JSON.stringify(wanted[key]) !== JSON.stringify(current[key]));
  const settings = Object.fromEntries(changed.map((key) => [key, wanted[key]]));
  if (changed.length > 0 || state.seq === 0) {
    draft.emit({ type: "team.configured", settings: settings as EventOf<"team.configured">["settings"] });
  }
  return state.settings;
}
