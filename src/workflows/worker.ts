import { randomUUID } from "node:crypto";
import { type Agent, type AgentOptions, startAgent } from "../agents/agent.ts";
import type { AgentEvent, TurnEnded } from "../agents/drivers/driver.ts";
import { leaveReaper } from "../process/reaper.ts";

export interface Worker {
  /** What the CLI calls the conversation. A program that remembers nothing has no name for it. */
  readonly id: string | undefined;
  /** Takes one turn, and resolves to its final text. */
  prompt(text: string): Promise<string>;
}

/** Runs a CLI for as long as `use` takes, or until the signal fires. Then none of its processes is left. */
export async function withWorker<T>(
  options: AgentOptions & { signal: AbortSignal; onKilled(): void },
  use: (worker: Worker) => Promise<T>,
): Promise<T> {
  const { cli, signal, settings } = options;
  let endTurn = (_ending: Pick<TurnEnded, "text" | "trouble"> & { outcome: string }): void => {};
  let giveUp = (_cause: string): void => {};
  const gone = new Promise<never>((_, reject) => {
    giveUp = (cause) => reject(new Error(cause));
  });
  gone.catch(() => {});
  const onAbort = (): void => giveUp("the run was stopped");

  function onEvent(event: AgentEvent): void {
    options.onEvent(event);
    if (event.type === "turn_ended") endTurn(event);
    if (event.type === "dropped") endTurn({ outcome: "dropped", text: "" });
    // The CLI would keep trying for minutes, and a login does not come back by itself.
    if (event.type === "stalled" && event.trouble.kind === "login")
      giveUp(`${cli} needs a login: ${event.trouble.detail}`);
  }

  async function prompt(agent: Agent, text: string): Promise<string> {
    signal.throwIfAborted();
    const ended = new Promise<Parameters<typeof endTurn>[0]>((resolve) => {
      endTurn = resolve;
    });
    agent.push(randomUUID(), text);
    const { outcome, trouble, text: answer } = await Promise.race([ended, gone]);
    if (outcome !== "completed") throw new Error(trouble?.detail ?? `${cli}'s turn was ${outcome}`);
    return answer;
  }

  let agent: Agent | undefined;
  signal.addEventListener("abort", onAbort);
  try {
    leaveReaper();
    const started = await startAgent({ ...options, onEvent });
    agent = started;
    void started.exited.then((cause) => {
      if (cause.includes("SIGKILL")) options.onKilled();
      giveUp(cause);
    });
    return await use({ id: started.id, prompt: (text) => prompt(started, text) });
  } finally {
    signal.removeEventListener("abort", onAbort);
    await agent?.stop(settings.disposal_timeout_ms);
  }
}
