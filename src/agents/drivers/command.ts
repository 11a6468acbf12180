import type { DriverOptions, RunningCli, TurnResult } from "./driver.ts";
import { TurnQueue } from "./turn-queue.ts";

const MAX_OUTPUT_LENGTH = 1_048_576;
const INTERRUPT_GRACE_MS = 1_000;

/**
 * Any program that reads a prompt and writes text. It runs once for each turn and gets the prompt on stdin, or in
 * place of `{prompt}` in its arguments. It has no tools, and remembers nothing unless it sees to that itself.
 */
export async function driver(options: DriverOptions): Promise<RunningCli> {
  const { launcher, program, onEvent } = options;
  let { model } = options;
  let isInterrupted = false;
  const takesMail = program.args.some((arg) => arg.includes("{prompt}"));
  await launcher.check({ ...program, takesMail });

  async function takeTurn(prompt: string): Promise<TurnResult> {
    isInterrupted = false;
    const args = program.args.map((arg) =>
      arg.replace(/\{prompt\}|\{model\}/g, (slot) => (slot === "{prompt}" ? prompt : (model ?? ""))),
    );
    const child = await launcher.launch({ ...program, args });
    let text = "";
    child.stdout.setEncoding("utf8").on("data", (chunk: string) => {
      if (text.length <= MAX_OUTPUT_LENGTH) text += chunk;
    });
    child.stdin.end(takesMail ? "" : prompt);
    turns.markSeen(child.pid);
    if (isInterrupted) await launcher.stop(0);
    const { code, cause } = await child.exited;
    if (isInterrupted) return { outcome: "interrupted", text: "" };
    if (code !== 0) {
      // Otherwise its child processes would still be running when the turn is retried.
      await launcher.stop(INTERRUPT_GRACE_MS);
      throw new Error(cause);
    }
    if (text.length > MAX_OUTPUT_LENGTH) {
      throw new Error(`${program.command} printed more than ${MAX_OUTPUT_LENGTH} characters; have it write to a file`);
    }
    onEvent({ type: "output", text });
    return { outcome: "completed", text: text.trim() };
  }

  const turns = new TurnQueue(onEvent, takeTurn);
  return {
    steers: false,
    hasTools: false,
    exited: new Promise(() => {}),
    push: (id, text) => turns.push(id, text),
    async interrupt() {
      isInterrupted = true;
      turns.dropWaiting();
      await launcher.stop(INTERRUPT_GRACE_MS);
    },
    async setModel(next) {
      model = next;
    },
  };
}
