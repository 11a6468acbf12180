import { randomUUID } from "node:crypto";
import type { AgentEvent, TurnEnded } from "../agents/drivers/driver.ts";
import { type AgentSession, type SessionOptions, startSession } from "../agents/session.ts";
import type { TeamJournal } from "../journal/team-journal.ts";
import { startReaper } from "../process/reaper.ts";

export interface Worker {
  /** What the CLI calls the conversation. A program that remembers nothing has no name for it. */
  readonly id: string | undefined;
  /** Takes one turn, and resolves to its final text. */
  prompt(text: string): Promise<string>;
}

type Ending = Pick<TurnEnded, "text" | "trouble"> & { outcome: string };

/** Runs a CLI for as long as `use` takes, or until the signal fires. Then none of its processes is left. */
export async function withWorker<T>(
  team: TeamJournal,
  options: SessionOptions & { signal: AbortSignal },
  use: (worker: Worker) => Promise<T>,
): Promise<T> {
  const { cli, signal } = options;
  let endTurn = (_ending: Ending): void => {};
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

  async function prompt(session: AgentSession, text: string): Promise<string> {
    signal.throwIfAborted();
    const ended = new Promise<Ending>((resolve) => {
      endTurn = resolve;
    });
    session.push(randomUUID(), text);
    const { outcome, trouble, text: answer } = await Promise.race([ended, gone]);
    if (outcome !== "completed") throw new Error(trouble?.detail ?? `${cli}'s turn was ${outcome}`);
    return answer;
  }

  startReaper();
  const graceMs = await team.peek(({ state }) => state.settings.disposal_timeout_ms);
  const session = await startSession(team, { ...options, onEvent });
  signal.addEventListener("abort", onAbort);
  void session.exited.then(({ cause }) => giveUp(cause));
  try {
    return await use({ id: session.id, prompt: (text) => prompt(session, text) });
  } finally {
    signal.removeEventListener("abort", onAbort);
    await session.close(graceMs);
  }
}
