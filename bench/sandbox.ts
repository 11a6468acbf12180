import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { removeFolder } from "../test/support/folders.ts";
import { Server } from "./server.ts";

export interface Command {
  argv: string[];
  cwd: string;
  env: Record<string, string>;
}

/** A scratch folder, and the servers started in it. Nothing of the caller's environment reaches them. */
export class Sandbox {
  // Not /tmp: where that lives in memory, an fsync is free and every figure would flatter.
  readonly #root = mkdtempSync(join(process.env.TMPDIR ?? "/var/tmp", "crewline-bench-"));
  readonly #cleanups: (() => unknown)[] = [];
  #folders = 0;

  folder(): string {
    const path = join(this.#root, String(++this.#folders));
    mkdirSync(path);
    return path;
  }

  /** Starts a JSON-RPC process that is stopped with the sandbox. */
  start(command: Command): Server {
    const server = new Server(command);
    this.onClose(() => server.stop());
    return server;
  }

  /** Starts an MCP server and shakes hands. */
  async connect(command: Command): Promise<Server> {
    const server = this.start(command);
    await server.initialize();
    return server;
  }

  onClose(cleanup: () => unknown): void {
    this.#cleanups.push(cleanup);
  }

  async close(): Promise<void> {
    await Promise.all(this.#cleanups.map((cleanup) => cleanup()));
    await removeFolder(this.#root);
  }
}

/** A command with `home` as its home and working folder, and no variable but those given. */
export function commandIn(home: string, argv: string[], env: Record<string, string> = {}): Command {
  return { argv, cwd: home, env: { HOME: home, PATH: `${dirname(process.execPath)}:/usr/bin:/bin`, ...env } };
}

/** Runs a command to its end and returns its output. Rejects unless it exits with 0. */
export async function run({ argv: [file = "", ...args], cwd, env }: Command, input = ""): Promise<string> {
  const running = promisify(execFile)(file, args, { cwd, env, maxBuffer: Number.POSITIVE_INFINITY });
  running.child.stdin?.on("error", () => {}).end(input);
  return (await running).stdout;
}
