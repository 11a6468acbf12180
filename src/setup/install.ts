import { crewlineCommand, packageRoot } from "../installation.ts";
import { Refusal } from "../team/refusal.ts";
import type { Layout } from "./clients.ts";
import type { Change } from "./files.ts";
import { SettingsFile } from "./settings/file.ts";
import type { KeyPath } from "./settings/syntax.ts";
import { skillChanges } from "./skills.ts";

function editSettings(edit: (open: (path: string) => SettingsFile) => void): Change[] {
  const files = new Map<string, SettingsFile>();
  edit((path) => {
    const file = files.get(path) ?? new SettingsFile(path);
    files.set(path, file);
    return file;
  });
  return [...files.values()].map((file) => file.change);
}

function nest(key: KeyPath, value: unknown): unknown {
  return key.reduceRight((inner, name) => ({ [name]: inner }), value);
}

/** Options that the user gave the server, such as --team, outlive a reinstall. */
function serverArguments(registered: unknown): string[] {
  const words = Array.isArray(registered) ? registered.map(String) : [];
  const command = words.indexOf("mcp");
  if (command < 0) return ["mcp"];
  return words.slice(words[command - 2] === "--team" ? command - 2 : command);
}

function register(settings: SettingsFile, { key, isOneList, options }: Layout["server"]): void {
  if (settings.get([...key, "url"]) ?? settings.get([...key, "httpUrl"])) {
    const nextStep = "Keep that, or run `crewline uninstall` first.";
    throw new Refusal("CONFLICT", `${settings.path} already registers Crewline by URL.`, nextStep);
  }
  // Absolute paths, since a CLI started from a desktop or an editor has another PATH.
  const { command, args } = crewlineCommand(...serverArguments(settings.get([...key, isOneList ? "command" : "args"])));
  const paths = isOneList ? { command: [command, ...args] } : { command, args };
  settings.fill([], nest(key, settings.get(key) ? options() : { ...paths, ...options() }));
  for (const [name, value] of Object.entries(paths)) settings.set([...key, name], value);
}

export function planInstall(layout: Layout): Change[] {
  if (/[\\/]_npx[\\/]/.test(packageRoot())) {
    const nextStep = "Install Crewline with `npm install -g`, then run this again.";
    throw new Refusal("INVALID_CONFIG", "This copy is in npx's cache, which npm may empty.", nextStep);
  }
  const settings = editSettings((open) => {
    register(open(layout.server.file), layout.server);
    for (const { file, key, items } of layout.lists) open(file).fill([], nest(key, items));
    for (const { file, key, value } of layout.values ?? []) open(file).fill([], nest(key, value));
  });
  return [...settings, ...skillChanges(layout.skills, "installed")];
}

export function planUninstall(layout: Layout): Change[] {
  const settings = editSettings((open) => {
    open(layout.server.file).remove(layout.server.key);
    for (const { file, key, items } of layout.lists) open(file).remove(key, items);
    // In the reverse of how they went in, which restores the layout too.
    for (const { file, key, value } of layout.values?.toReversed() ?? [])
      if (open(file).get(key) === value) open(file).remove(key);
  });
  return [...settings, ...skillChanges(layout.skills, "removed")];
}
