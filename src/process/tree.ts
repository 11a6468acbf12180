import { type ExecFileOptions, execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { uptime } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

// Every command imports this file. Nothing at its top level may use node:child_process or node:crypto, which load slowly.
const run = (file: string, args: string[], options: ExecFileOptions = {}): Promise<{ stdout: string }> =>
  promisify(execFile)(file, args, { ...options, encoding: "utf8" });

export const TREE_VARIABLE = "CREWLINE_PROCESS_TREE";
const POLL_MS = 20;
const WATCH_MS = 1_000;
/** `ps` rounds ages to seconds. */
const AGE_SLACK_S = 2;
/** A process that is stuck in the kernel outlasts even SIGKILL. */
const KILL_PATIENCE_MS = 2_000;

/**
 * Names a program and all it starts. Coding CLIs give each command its own session, so neither a process group nor
 * a parent's pid finds one that was orphaned. The mark, which they inherit through the environment, does.
 */
export interface ProcessTree {
  readonly mark: string;
  /** The machine's uptime in seconds just before the launch. Nothing older is looked at. */
  readonly born: number;
}

interface Process {
  readonly pid: number;
  readonly parent: number;
  readonly group: number;
  readonly born: number;
}

let ownMark: string | undefined;

/** Every tree that this process launches. Marks are matched by their start, and theirs all start with this one. */
export const ALL_TREES: ProcessTree = {
  get mark() {
    ownMark ??= randomUUID();
    return ownMark;
  },
  born: uptime(),
};

export function newProcessTree(): ProcessTree {
  return { mark: `${ALL_TREES.mark}.${randomUUID()}`, born: uptime() };
}

/** A process can end, or be someone else's, between the listing and the read. */
function readProc(pid: number | string, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8");
  } catch {
    return "";
  }
}

interface ProcessTable {
  /** True if a process that has the mark may not show it. macOS hides the environment of its own programs. */
  hidesMarks?: boolean;
  list(): Promise<Process[]>;
  /** The processes whose command line, with its words joined by spaces, holds `text`. */
  running(text: string): Promise<number[]>;
  /** Each variable as `NAME=value` and a space. */
  environment(pid: number): Promise<string>;
}

const procTable: ProcessTable = {
  list: async () =>
    readdirSync("/proc")
      .filter((name) => /^\d+$/.test(name))
      .flatMap((pid) => {
        const stat = readProc(pid, "stat");
        const [state, parent, group, ...rest] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
        if (!state || state === "Z") return [];
        return { pid: Number(pid), parent: Number(parent), group: Number(group), born: Number(rest[16]) / 100 };
      }),
  running: async (text) =>
    readdirSync("/proc")
      .map(Number)
      .filter((pid) => pid && readProc(pid, "cmdline").replaceAll("\0", " ").includes(text)),
  environment: async (pid) => readProc(pid, "environ").replaceAll("\0", " "),
};

/** Reads `[[days-]hours:]minutes:seconds`. */
function secondsOf(elapsed: string): number {
  const [seconds = 0, minutes = 0, hours = 0, days = 0] = elapsed.split(/[-:]/).map(Number).reverse();
  return seconds + 60 * (minutes + 60 * (hours + 24 * days));
}

const psTable: ProcessTable = {
  hidesMarks: true,
  async list() {
    const { stdout } = await run("ps", ["-A", "-o", "pid=,ppid=,pgid=,stat=,etime="]);
    return stdout.split("\n").flatMap((line) => {
      const [pid, parent, group, state, elapsed] = line.trim().split(/\s+/);
      if (!elapsed || state?.startsWith("Z")) return [];
      return { pid: Number(pid), parent: Number(parent), group: Number(group), born: uptime() - secondsOf(elapsed) };
    });
  },
  async running(text) {
    const { stdout } = await run("ps", ["-Aww", "-o", "pid=,command="], { maxBuffer: Infinity });
    return stdout.split("\n").flatMap((line) => (line.includes(text) ? Number.parseInt(line, 10) : []));
  },
  environment: (pid) =>
    run("ps", ["-Eww", "-o", "command=", "-p", String(pid)]).then(
      ({ stdout }) => `${stdout.trimEnd()} `,
      () => "",
    ),
};

const table = process.platform === "linux" ? procTable : psTable;

async function hasMark(pid: number, { mark }: ProcessTree): Promise<boolean> {
  return (await table.environment(pid)).includes(`${TREE_VARIABLE}=${mark}`);
}

/** The processes that can be the parent of a tree's top: this one, and those that adopt its orphans. */
function adoptersIn(processes: readonly Process[]): Set<number> {
  const parents = new Map(processes.map(({ pid, parent }) => [pid, parent]));
  const adopters = new Set([1]);
  for (let pid: number | undefined = process.pid; pid && !adopters.has(pid); pid = parents.get(pid)) adopters.add(pid);
  return adopters;
}

/** Adds each member's children and the group that it leads, and so on down. */
function withDescendants(members: Set<number>, processes: readonly Process[]): Set<number> {
  // A set's iterator also visits what is added on the way.
  for (const member of members) {
    for (const { pid, parent, group } of processes) if (parent === member || group === member) members.add(pid);
  }
  return members;
}

/** The ids of the processes and process groups last seen in each watched tree, by its mark. */
const sightings = new Map<string, Set<number>>();
let isWatching = false;

async function updateSightings(): Promise<void> {
  // A process that is launched during the listing is missing from it, and has not ended.
  const before = [...sightings].map(([mark, ids]) => ({ mark, ids: [...ids] }));
  const processes = await table.list();
  const inUse = new Set(processes.flatMap(({ pid, group }) => [pid, group]));
  for (const { mark, ids } of before) {
    const seen = sightings.get(mark) ?? new Set();
    // An id that is free may be given to anybody.
    for (const id of ids) if (!inUse.has(id)) seen.delete(id);
    if (withDescendants(seen, processes).size === 0) sightings.delete(mark);
  }
}

/** Where marks can be hidden, notes a child's descendants every second, so that they are still known once orphaned. */
export function watchProcessTree({ mark }: ProcessTree, pid: number | undefined): void {
  if (!pid || !table.hidesMarks || process.platform === "win32") return;
  sightings.set(mark, new Set(sightings.get(mark)).add(pid));
  if (!isWatching) setInterval(() => sightings.size > 0 && updateSightings().catch(() => {}), WATCH_MS).unref();
  isWatching = true;
}

/** The tree's live processes. Those in `known` count even if they have dropped the mark and lost their parent since. */
async function membersOf(tree: ProcessTree, known: ReadonlySet<number>, anyParent = false): Promise<Set<number>> {
  const processes = await table.list();
  const adopters = adoptersIn(processes);
  const young = processes.filter(({ pid, born }) => born >= tree.born - AGE_SLACK_S && !adopters.has(pid));
  const members = new Set<number>();
  for (const { pid, parent } of young) {
    if (known.has(pid) || ((anyParent || adopters.has(parent)) && (await hasMark(pid, tree)))) members.add(pid);
  }
  return withDescendants(members, young);
}

/** Whether an exited child's process group has members still. */
export function hasSurvivors(group: number): boolean {
  try {
    return process.platform !== "win32" && process.kill(-group, 0);
  } catch {
    return false;
  }
}

/** The processes in these groups, whose leaders have exited. A group that has a leader again is someone else's. */
async function survivorsIn(groups: readonly number[]): Promise<number[]> {
  const processes = groups.length > 0 ? await table.list() : [];
  const leaderless = groups.filter((group) => !processes.some(({ pid }) => pid === group));
  return processes.filter(({ group }) => leaderless.includes(group)).map(({ pid }) => pid);
}

function signalAll(pids: Iterable<number>, signal: NodeJS.Signals): void {
  for (const pid of pids) {
    try {
      process.kill(pid, signal);
    } catch {
      // It has just ended by itself.
    }
  }
}

/**
 * Asks every process of the tree to end, and kills those left after `graceMs`. Give `livePid` only for a child of
 * this process that has not exited: any other pid may have been reused. Windows can find the tree by that alone.
 * `groups` are the process groups that exited children have left members in.
 */
export async function endProcessTree(
  tree: ProcessTree,
  graceMs: number,
  livePid?: number,
  groups: readonly number[] = [],
): Promise<void> {
  if (process.platform === "win32") {
    if (livePid) await run("taskkill", ["/pid", String(livePid), "/t", "/f"], { windowsHide: true }).catch(() => {});
    return;
  }
  const killAt = performance.now() + graceMs;
  if (sightings.has(tree.mark)) await updateSightings();
  const sighted = sightings.get(tree.mark) ?? [];
  const known = new Set([...(livePid ? [livePid] : []), ...sighted, ...(await survivorsIn(groups))]);
  // Without `livePid` another process may have launched the tree, so its top can have any parent.
  let members = await membersOf(tree, known, !livePid);
  signalAll(members, "SIGTERM");
  while (members.size > 0 && performance.now() < killAt + KILL_PATIENCE_MS) {
    if (performance.now() >= killAt) signalAll(members, "SIGKILL");
    await sleep(POLL_MS);
    members = await membersOf(tree, members);
  }
}

/**
 * Asks the processes to end that run `command` with all of `variables` set, and that started before the time `before`.
 * Resolves to whether there were any. Windows has no way to find them.
 */
export async function endOlderProcesses(
  command: string,
  variables: Record<string, string>,
  before: number,
): Promise<boolean> {
  if (process.platform === "win32") return false;
  const bornBy = uptime() - (Date.now() - before) / 1_000;
  const running = await table.running(command);
  const found: number[] = [];
  for (const { pid, born } of await table.list()) {
    if (!running.includes(pid) || born >= bornBy || pid === process.pid) continue;
    const environment = ` ${await table.environment(pid)}`;
    if (Object.entries(variables).every(([name, value]) => environment.includes(` ${name}=${value} `))) found.push(pid);
  }
  signalAll(found, "SIGTERM");
  return found.length > 0;
}
