import { createInterface, type Key } from "node:readline";
import type { Command } from "commander";
import { messageOf, Refusal } from "../../team/refusal.ts";
import { presentMembers } from "../../team/roster/lookup.ts";
import { USER } from "../../team/roster/state.ts";
import { listOf } from "../../team/text.ts";
import type { Session } from "../../tools/session.ts";
import { runSlashCommand, sendLine } from "./act.ts";
import { complete, type Names } from "./complete.ts";
import { keepLive } from "./live.ts";
import { Screen } from "./screen.ts";

function namesIn(session: Session): Promise<Names> {
  return session.peek(({ state }, me) => {
    const others = presentMembers(state).filter(({ name }) => name !== me.name);
    return {
      members: others.map(({ name }) => name),
      people: others.filter(({ human, name }) => human && name !== USER).map(({ name }) => name),
      ids: [...state.requests.keys(), ...state.board.all().map(({ id }) => id)],
    };
  });
}

function commonStart([first = "", ...rest]: string[]): string {
  const end = [...first].findIndex((_, index) => rest.some((other) => other[index] !== first[index]));
  return end < 0 ? first : first.slice(0, end);
}

export async function runConsole(program: Command, session: Session, stopped: AbortSignal): Promise<void> {
  if (!process.stdin.isTTY || !process.stdout.isTTY) {
    throw new Refusal("INVALID_ARGUMENT", "The console needs a terminal.", "In a script, use `crewline log --follow`.");
  }
  const screen = new Screen();
  const quit = new AbortController();
  const running = new Set<AbortController>();

  // Readline would list the choices itself, in the prompt's two rows, so it is only ever given one.
  async function completer(line: string): Promise<[string[], string]> {
    const { word, matches } = complete(program, line, await namesIn(session));
    if (matches.length > 1) screen.add({ text: listOf(matches, 40), tone: "quiet" });
    return [matches.length === 0 ? [] : [matches.length === 1 ? `${matches[0]} ` : commonStart(matches)], word];
  }

  const editor = createInterface({
    input: process.stdin,
    output: process.stdout,
    historySize: 500,
    completer: (line, done) => completer(line).then((result) => done(null, result), done),
  });

  function resetPrompt(): void {
    screen.clearPrompt();
    editor.prompt(true);
    screen.draw();
  }

  async function act(line: string): Promise<void> {
    const command = new AbortController();
    running.add(command);
    try {
      if (line === "/quit") editor.close();
      else if (line.startsWith("/")) await runSlashCommand(program, session, screen, line, command.signal);
      else if (line) await sendLine(session, screen, line);
    } catch (error) {
      if (!command.signal.aborted) screen.add({ text: messageOf(error), tone: "error" });
    } finally {
      running.delete(command);
    }
  }

  function interrupt(): void {
    if (running.size > 0) for (const command of running) command.abort();
    else if (editor.line) editor.write(null, { ctrl: true, name: "u" });
    else editor.close();
  }

  editor.on("line", (line) => {
    screen.scrollBy(-Infinity);
    resetPrompt();
    void act(line.trim());
  });
  editor.on("SIGINT", interrupt).on("close", () => quit.abort());
  stopped.addEventListener("abort", () => editor.close());
  process.stdin.on("keypress", (_text: string, key?: Key) => {
    if (key?.name === "pageup" || key?.name === "pagedown") screen.scrollBy(key.name === "pageup" ? 1 : -1);
  });
  process.stdout.on("resize", resetPrompt);

  screen.open();
  editor.prompt();
  try {
    await keepLive(session, screen, quit.signal);
  } finally {
    for (const command of running) command.abort();
    editor.close();
    screen.close();
  }
}
