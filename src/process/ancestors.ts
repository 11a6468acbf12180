import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";

export interface Ancestor {
  readonly pid: number;
  /** Its command line and the environment that it started with, as words between spaces. */
  readonly words: string;
}

function describe(pid: number): { parent: number; words: string } {
  if (process.platform === "linux") {
    const read = (file: string): string => readFileSync(`/proc/${pid}/${file}`, "latin1");
    const parent = Number(/^PPid:\s*(\d+)/m.exec(read("status"))?.[1]);
    return { parent, words: (read("cmdline") + read("environ")).replaceAll("\0", " ") };
  }
  const line = execFileSync("ps", ["-Eww", "-o", "ppid=,command=", "-p", String(pid)], { stdio: "pipe" }).toString();
  return { parent: Number.parseInt(line, 10), words: line };
}

/** This process's parent, then that one's, and so on. The last is one that cannot be read, and has no words. */
export function* ancestors(): Generator<Ancestor> {
  for (let pid = process.ppid; pid > 0; ) {
    let found = { parent: 0, words: "" };
    try {
      found = describe(pid);
    } catch {
      // It has ended or is another user's, or this is Windows.
    }
    yield { pid, words: found.words };
    pid = found.parent;
  }
}

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
