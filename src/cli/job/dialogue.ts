import { createInterface } from "node:readline/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { printable } from "../output.ts";

const TYPE_AHEAD_MS = 100;

export function isInteractive(): boolean {
  return process.stdin.isTTY === true && process.stderr.isTTY === true;
}

/** Resolves to a typed line, or to undefined if the input ends or the signal fires first. */
export async function askLine(question: string, signal?: AbortSignal): Promise<string | undefined> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  // The line editor would swallow a Ctrl-C.
  terminal.once("SIGINT", () => {
    terminal.close();
    process.kill(process.pid, "SIGINT");
  });
  const closed = new Promise<undefined>((resolve) => terminal.once("close", () => resolve(undefined)));
  try {
    // What was typed before the question was shown is no answer to it.
    await sleep(TYPE_AHEAD_MS);
    terminal.write(null, { ctrl: true, name: "u" });
    return (
      await Promise.race([terminal.question(printable(question), { signal }).catch(() => undefined), closed])
    )?.trim();
  } finally {
    terminal.close();
  }
}

export function isYes(answer: string | undefined): boolean {
  return /^y(es)?$/i.test(answer ?? "");
}
