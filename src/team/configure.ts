import type { Draft } from "./draft.ts";
import type { EventOf } from "./events.ts";
import { parse } from "./parse.ts";
import { type Settings, settingsSchema } from "./settings-schema.ts";

/** Changes the named settings; an empty value restores the default. Even with no change, it creates the team. */
export function configure(draft: Draft, changes: Record<string, unknown>): Settings {
  const { state } = draft;
  const wanted: Record<string, unknown> = parse(settingsSchema, changes, { code: "INVALID_CONFIG", noun: "setting" });
  const current: Record<string, unknown> = state.settings;
  const changed = Object.keys(changes).filter((key) => JSON.stringify(wanted[key]) !== JSON.stringify(current[key]));
  const settings = Object.fromEntries(changed.map((key) => [key, wanted[key]]));
  if (changed.length > 0 || state.seq === 0) {
    draft.emit({ type: "team.configured", settings: settings as EventOf<"team.configured">["settings"] });
  }
  return state.settings;
}
