import { execFile } from "node:child_process";
import { createReadStream } from "node:fs";
import { readFile, readlink } from "node:fs/promises";
import { basename } from "node:path";
import { promisify } from "node:util";
import { findRollout } from "./codex-rollout.ts";
import { NOTIFY_TIMEOUT_MS, type Terminal } from "./vendor.ts";

const run = promisify(execFile);

/** Quotes are escaped inside JSON strings, so nothing said in the conversation can match. */
const MARKS = /"payload":\{"type":"(task_started|task_complete|turn_aborted)"/g;
const LONGEST_MARK = 64;

/** Codex's own record of a thread, read only for where turns begin and end. */
class Rollout {
  readonly #path: string;
  #position = 0;
  #isInTurn = false;

  constructor(path: string) {
    this.#path = path;
  }

  async isInTurn(): Promise<boolean> {
    const start = Math.max(this.#position - LONGEST_MARK, 0);
    let tail = "";
    this.#position = start;
    for await (const chunk of createReadStream(this.#path, { start, encoding: "latin1" })) {
      const text = tail + chunk;
      for (const [, event] of text.matchAll(MARKS)) this.#isInTurn = event === "task_started";
      this.#position += chunk.length;
      tail = text.slice(-LONGEST_MARK);
    }
    return this.#isInTurn;
  }
}

/** The Codex that started this server, which may not be on the PATH. Undefined if it ends with its one turn. */
async function parentCodex(): Promise<string | undefined> {
  const parent = String(process.ppid);
  const ask = async (field: string): Promise<string> =>
    (await run("ps", ["-o", `${field}=`, "-p", parent])).stdout.trim();
  if (process.platform === "win32") return undefined;
  const isLinux = process.platform === "linux";
  const words = isLinux
    ? (await readFile(`/proc/${parent}/cmdline`, "utf8")).split("\0")
    : (await ask("args")).split(" ");
  if (words.includes("exec") || words[1] === "e") return undefined;
  // Linux's link still works after an upgrade has replaced the file.
  const program = isLinux ? `/proc/${parent}/exe` : await ask("comm");
  return basename(isLinux ? await readlink(program) : program).startsWith("codex") ? program : undefined;
}

/**
 * `codex queue`. A message queued during a turn starts another after it, even if the mail was read meanwhile, so it is
 * sent only between turns.
 */
export async function codexTerminal(
  { sessionId: thread }: Record<string, unknown>,
  home: string,
): Promise<Terminal | undefined> {
  if (typeof thread !== "string" || !/^[0-9a-f][0-9a-f-]{35}$/.test(thread)) return undefined;
  const program = await parentCodex();
  const path = program && (await findRollout(thread, home));
  if (!program || !path) return undefined;
  const rollout = new Rollout(path);
  return {
    isReady: async () => !(await rollout.isInTurn()),
    async notify(text) {
      await run(program, ["queue", "--thread", thread, "--message", text], { timeout: NOTIFY_TIMEOUT_MS });
    },
  };
}
