import { locate } from "../process/launcher.ts";
import type { Settings } from "../team/settings.ts";
import { unique } from "../team/text.ts";
import { kindAmong } from "./kinds.ts";
import { loadVendors } from "./vendors/index.ts";

/** The kinds whose program is on this machine, and those that run on another. Nothing is started to find out. */
export async function installedKinds(settings: Settings, cwd: string): Promise<string[]> {
  const vendors = await loadVendors();
  const presets = [...vendors].flatMap(([name, { preset }]) => (preset ? name : []));
  return unique([...presets, ...Object.keys(settings.clis)]).filter((name) => {
    const { command, ssh, env } = kindAmong(vendors, settings, name);
    return ssh || locate({ command, cwd }, { ...process.env, ...env });
  });
}
