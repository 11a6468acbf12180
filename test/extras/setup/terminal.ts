import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { eventually } from "../../support/project.ts";
import type { CliSandbox } from "../support/cli-sandbox.ts";

/** An interactive program in a tmux server of the sandbox's own. It is closed when the test ends. */
export function openTerminal(sandbox: CliSandbox, command: string[]) {
  const tmux = (...args: string[]) =>
    execFileSync("tmux", ["-S", join(sandbox.root, "tmux"), "-f", "/dev/null", ...args], {
      cwd: sandbox.project,
      env: { ...sandbox.env, TERM: "xterm-256color" },
      encoding: "utf8",
    });
  const pid = Number(tmux("new-session", "-d", "-P", "-F", "#{pane_pid}", "-x", "160", "-y", "50", ...command));
  let isOpen = true;

  async function close() {
    if (isOpen) tmux("kill-server");
    isOpen = false;
    await eventually(() => expect(() => process.kill(pid, 0)).toThrow());
  }

  const shows = (text: string) => eventually(() => expect(tmux("capture-pane", "-p", "-J")).toContain(text));

  /** Types a line. A CLI takes an Enter that comes with the text for part of a paste, so it waits for the echo. */
  async function type(text: string) {
    tmux("set-buffer", text);
    tmux("paste-buffer", "-p");
    await shows(text);
    tmux("send-keys", "Enter");
  }

  onTestFinished(close);
  return { pid, close, shows, type, press: (key: string) => tmux("send-keys", key) };
}
