import { existsSync, lstatSync, mkdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { packageCaches } from "./caches.ts";

/** What a command may touch. It is plain data, and the host that runs the command works out the rest. */
export interface Confinement {
  /** The checkout that may be written, or a folder in it. */
  root: string;
  /** More that may be written. These and `hidden` may start with `~`. */
  writable: readonly string[];
  hidden: readonly string[];
  /** What must stay in sight, though it may lie in git's own folder. */
  readable?: readonly string[];
  /** Lets git lock a worktree's index, though not change it. Only for one whose git folder no teammate can put links in. */
  mayLockIndex?: boolean;
  hiddenVariables: readonly string[];
}

/** `repository` is git's own folder: it can be read, and no write to it lasts. */
export type Access = "read" | "write" | "repository" | "none";

export interface Layout {
  /** Real paths that exist. A later rule overrides an earlier one, and what none covers is read-only. */
  rules: { path: string; access: Access }[];
}

export interface Sandbox {
  /** The start of the command line, and a file that it expects to find open as descriptor 3. */
  wrap(layout: Layout, cwd: string): { argv: string[]; input?: string };
  toInstall: string;
  toAllow: string;
}

/** The top of the checkout that holds `folder`. A home folder that is kept in git is not a project. */
function checkoutAround(folder: string): string | undefined {
  if (existsSync(join(folder, ".git"))) return folder;
  const parent = dirname(folder);
  return parent === folder || parent === realPathOf(homedir()) ? undefined : checkoutAround(parent);
}

function realPathOf(path: string): string | undefined {
  return existsSync(path) ? realpathSync(path) : undefined;
}

/** Where one of git's pointer files leads. */
function follow(file: string): string | undefined {
  if (!existsSync(file) || !statSync(file).isFile()) return undefined;
  return realPathOf(resolve(dirname(file), readFileSync(file, "utf8").replace("gitdir:", "").trim()));
}

/** Where `git submodule update` keeps a worktree's own submodules. A teammate can write the pointers on the way. */
function submodulesOf(root: string, gitDirectory: string): string[] {
  if (!existsSync(join(root, ".gitmodules")) || follow(join(gitDirectory, "gitdir")) !== join(root, ".git")) return [];
  const modules = join(gitDirectory, "modules");
  if (!lstatSync(modules, { throwIfNoEntry: false })) mkdirSync(modules, { recursive: true });
  return lstatSync(modules).isDirectory() ? [modules] : [];
}

/** Sockets of programs that would run a command outside the sandbox for anyone who asks. */
function commandSockets(): string[] {
  const user = process.getuid?.();
  const runtime = process.env.XDG_RUNTIME_DIR ?? `/run/user/${user}`;
  return [join(runtime, "bus"), join(runtime, "systemd"), join(process.env.TMUX_TMPDIR ?? "/tmp", `tmux-${user}`)];
}

export function layoutOf(confinement: Confinement): Layout {
  const home = homedir();
  const expand = (path: string): string => resolve(home, path.replace(/^~(?=\/|$)/, "."));
  const folder = realpathSync(expand(confinement.root));
  const root = checkoutAround(folder) ?? folder;
  const marker = join(root, ".git");
  const gitDirectory = follow(marker) ?? marker;
  const common = follow(join(gitDirectory, "commondir")) ?? gitDirectory;
  const caches = packageCaches(home);
  const rules: [Access, string[]][] = [
    // These may lie in the temporary folder, which would make them writable.
    ["read", [home, dirname(common), process.env.XDG_DATA_HOME ?? home]],
    ["write", [root, tmpdir(), "/tmp", "/var/tmp", ...caches.writable, ...submodulesOf(root, gitDirectory)]],
    ["read", [marker, ...caches.readOnly, ...(confinement.readable ?? [])]],
    ["write", confinement.writable.map(expand)],
    ["repository", confinement.mayLockIndex ? [gitDirectory, common] : [common]],
    ["none", [join(common, "crewline"), join(folder, ".crewline"), ...confinement.hidden.map(expand)]],
    ["none", [...caches.hidden, ...commandSockets()]],
  ];
  const byPath = new Map(rules.flatMap(([access, paths]) => paths.map((path) => [realPathOf(path), access] as const)));
  const existing = [...byPath].flatMap(([path, access]) => (path ? { path, access } : []));
  return { rules: existing.sort((a, b) => a.path.length - b.path.length) };
}
