import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { expect, inject, onTestFinished } from "vitest";
import { TeamJournal } from "../../src/journal/team-journal.ts";
import { lockName } from "../../src/team/roster/presence.ts";
import { removeFolder } from "./folders.ts";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const BIN = join(ROOT, "bin", "crewline.js");

type Env = Record<string, string>;
interface RunOptions {
  env?: Env;
  cwd?: string;
  input?: string | Buffer;
}

/** Waits until `check` stops throwing, however slow the machine is. A check may start a process, so the pauses grow. */
export async function eventually<T>(check: () => T | Promise<T>, timeout = 60_000): Promise<T> {
  const start = performance.now();
  for (;;) {
    try {
      return await check();
    } catch (error) {
      const waited = performance.now() - start;
      if (waited > timeout) throw error;
      await sleep(Math.min(20 + waited / 4, 500));
    }
  }
}

/** Set by the test project that runs the shared suites on PostgreSQL: makes a fresh, empty journal. */
function otherJournal(): Env {
  const server = inject("postgresUrl" as never) as string | undefined;
  if (!server) return {};
  const database = `t${process.pid}_${Math.random().toString(36).slice(2)}`;
  execFileSync("psql", [server, "-qc", `CREATE DATABASE ${database}`]);
  return { CREWLINE_JOURNAL: Object.assign(new URL(server), { pathname: database }).href };
}

/** A git repository and a HOME of its own, with an environment built from nothing. It goes when the test ends. */
export function createProject({ git = true } = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "crewline-")));
  const dir = join(root, "project");
  const home = join(root, "home");
  mkdirSync(dir);
  mkdirSync(home);
  // One test project runs the worktree suites on a newer git.
  const PATH = [inject("gitFolder" as never) ?? [], dirname(process.execPath), "/usr/bin", "/bin"].flat().join(":");
  const env: Env = { PATH, HOME: home, ...otherJournal() };
  if (git) execFileSync("git", ["init", "-q", "-b", "main"], { cwd: dir, env });
  const cleanups: (() => unknown)[] = [];
  onTestFinished(async () => {
    for (const cleanup of cleanups.reverse()) await cleanup();
    await removeFolder(root);
  });

  /** Starts `crewline ARGS` and collects what it prints. */
  function start(args: string[], options: RunOptions = {}) {
    const child = spawn(process.execPath, [BIN, ...args], { cwd: options.cwd ?? dir, env: { ...env, ...options.env } });
    const output = { stdout: "", stderr: "" };
    for (const stream of ["stdout", "stderr"] as const) {
      child[stream].setEncoding("utf8").on("data", (text) => {
        output[stream] += text;
      });
    }
    child.stdin.on("error", () => {});
    const done = once(child, "close").then(([code]) => ({ code: code as number | null, ...output }));
    cleanups.push(() => child.kill("SIGKILL"));
    return { child, output, done };
  }

  function run(args: string[], options: RunOptions = {}) {
    const { child, done } = start(args, options);
    child.stdin.end(options.input);
    return done;
  }

  /** Runs a command that must succeed, and returns its output. */
  async function ok(args: string[], options?: RunOptions) {
    const { code, stdout, stderr } = await run(args, options);
    expect(code, `crewline ${args.join(" ")}\n${stderr}`).toBe(0);
    return stdout;
  }

  return {
    root,
    dir,
    home,
    env,
    journal: env.CREWLINE_JOURNAL ?? join(dir, git ? ".git/crewline" : ".crewline", "journal.db"),
    start,
    run,
    ok,
    json: async (args: string[], options?: RunOptions) => JSON.parse(await ok(["--json", ...args], options)),
    log: async () => (await ok(["log", "--json"])).split("\n").flatMap((line) => (line ? JSON.parse(line) : [])),
    /** Invites a member. Pass the result to `run` or `connect` to act as that member. */
    invite: async (name: string, ...flags: string[]) => ({
      env: { CREWLINE_TEAM_JOIN: (await ok(["invite", name, ...flags])).trim() },
    }),
    /** Runs before the project's folder is removed, last added first. */
    onCleanup: (cleanup: () => unknown) => cleanups.push(cleanup),
  };
}

/** Resolves once the member's wait is under way or, with false, is not. */
export async function untilMemberWaits({ journal }: { journal: string }, member: string, expected = true) {
  const team = await TeamJournal.open(journal, "main");
  const isWaiting = async () => (await team.store.held([lockName.listening(member)])).size > 0;
  await eventually(async () => expect(await isWaiting()).toBe(expected)).finally(() => team.close());
}

export type Project = ReturnType<typeof createProject>;
