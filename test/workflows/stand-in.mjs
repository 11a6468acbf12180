// A program for the `command` driver. It notes each prompt in the folder it is given, and does what a line of it says:
// "say TEXT", "await NAME" (until that file is in the folder), "crash", or "write FILE".
import { spawn } from "node:child_process";
import { appendFileSync, existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

const folder = process.argv[2];
const prompt = await text(process.stdin);
const [, order, rest] = /^(say|await|crash|write) ?(.*)$/m.exec(prompt) ?? [];
const pids = [process.pid];
if (order === "await") {
  // As a coding CLI's commands do, it leaves the process group.
  const command = spawn("sleep", ["600"], { detached: true, stdio: "ignore" });
  command.unref();
  pids.push(command.pid);
}
appendFileSync(join(folder, "prompts.jsonl"), `${JSON.stringify({ prompt, pids, cwd: process.cwd() })}\n`);

while (order === "await" && !existsSync(join(folder, rest))) await sleep(20);
if (order === "write") writeFileSync(rest, "Work\n");
if (order === "crash") console.error("Out of coffee");
if (order === "crash") process.exit(3);
console.log(rest ?? (prompt.includes("could not be used") ? '{"count": 2}' : "Heard"));
