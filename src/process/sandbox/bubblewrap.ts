import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Access, Sandbox } from "./layout.ts";

const ISOLATION = ["--unshare-user", "--unshare-pid", "--cap-drop", "ALL", "--die-with-parent", "--new-session"];
const SYSTEM = ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"];

/**
 * Installers such as Husky and Lefthook write git's config and hooks, and some fail if they cannot. They get a copy of
 * the config and an empty folder of hooks, both of which end with the command.
 */
function repository(path: string): string[] {
  const shared = readdirSync(path).filter((name) => !/^(config|hooks|crewline|.*\.lock)$/.test(name));
  return [
    ...["--tmpfs", path, "--dir", join(path, "hooks")],
    ...(existsSync(join(path, "config")) ? ["--file", "3", join(path, "config")] : []),
    ...shared.flatMap((name) => ["--ro-bind-try", join(path, name), join(path, name)]),
  ];
}

const MOUNTS: Record<Access, (path: string) => string[]> = {
  read: (path) => ["--ro-bind", path, path],
  write: (path) => [path.startsWith("/dev/") ? "--dev-bind" : "--bind", path, path],
  repository,
  none: (path) => (statSync(path).isDirectory() ? ["--tmpfs", path] : ["--ro-bind", "/dev/null", path]),
};

export const bubblewrap: Sandbox = {
  wrap({ rules }, cwd) {
    // The whole system is mounted read-only already, and doing so again would cover /dev and /proc.
    const mounts = rules.flatMap(({ path, access }) => (path === "/" ? [] : MOUNTS[access](path)));
    const config = rules.flatMap(({ path, access }) => (access === "repository" ? join(path, "config") : []));
    return {
      argv: ["bwrap", ...ISOLATION, ...SYSTEM, ...mounts, "--chdir", cwd, "--"],
      input: config.find(existsSync),
    };
  },
  toInstall: "Install bubblewrap, as with `apt install bubblewrap` or `dnf install bubblewrap`.",
  toAllow:
    "Let bwrap make user namespaces: on Ubuntu with an AppArmor profile, in a container with its security options.",
};
