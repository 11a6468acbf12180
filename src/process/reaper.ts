import { spawn } from "node:child_process";
import { crewlineCommand } from "../installation.ts";
import { ALL_TREES } from "./tree.ts";

let isStarted = false;

/**
 * Sees to it that whatever this process launches ends even if this process is killed. A shell, which costs next to
 * no memory, waits on a pipe that closes with this process, and then runs `crewline reap`.
 */
export function startReaper(): void {
  if (isStarted || process.platform === "win32") return;
  isStarted = true;
  const { command, args } = crewlineCommand("reap", ALL_TREES.mark, String(ALL_TREES.born));
  const reaper = spawn("/bin/sh", ["-c", 'read -r _; exec "$@"', "reaper", command, ...args], {
    cwd: "/",
    detached: true,
    stdio: ["pipe", "ignore", "inherit"],
  });
  reaper.on("error", (error) => console.error(error.message)).unref();
  process.once("exit", (code) => code === 0 && reaper.kill("SIGKILL"));
}

/** Makes `startReaper` do nothing, in a process whose trees something else ends. */
export function skipReaper(): void {
  isStarted = true;
}
