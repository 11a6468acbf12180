import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { packageRoot } from "../installation.ts";
import { TeamJournal } from "../journal/team-journal.ts";
import type { TeamEvent } from "../team/events.ts";
import { invite } from "../tools/admin.ts";
import { PERSON, Session } from "../tools/session.ts";
import { callTool } from "../tools/tool.ts";
import type { BoardOptions, RunningBoard } from "../web/board.ts";
import { Actor, type Stage } from "./actor.ts";
import { type Cast, perform } from "./script.ts";

export interface DemoOptions {
  print(text: string): Promise<void>;
  signal: AbortSignal;
  /** A person is watching, so the work is slowed to reading speed. */
  isWatched: boolean;
  board?: BoardOptions;
}

const BEAT_MS = 450;
/** Slower, to leave a browser time to start. */
const BOARD_BEAT_MS = 1_500;

const OPENING = `A lead and two teammates add CSV export to a project. Their moves are scripted and no model is called,
but each is a real MCP client with its own server process, and all three share one SQLite journal.
`;

function closing(): string {
  const isCheckout = process.env.npm_lifecycle_event === "start";
  const crewline = isCheckout ? "npm start --" : "crewline";
  return `To give your own coding CLIs these tools${isCheckout ? `, keep ${packageRoot()} and run` : ""}:

  ${crewline} install claude codex gemini    # name the ones you have
  ${crewline} doctor

Then tell one of them: "Use Crewline to get a Codex teammate to write the tests."`;
}

function narrate(event: TeamEvent): string | undefined {
  switch (event.type) {
    case "task.created": {
      const after = event.depends_on.length > 0 ? ` (after ${event.depends_on.join(" and ")})` : "";
      return `adds ${event.task_id}: ${event.title}${after}`;
    }
    case "task.claimed":
      return `claims ${event.task_id}`;
    case "task.submitted":
      return `hands in ${event.task_id} for review: ${event.note}`;
    case "task.voted":
      return event.vote.decision === "pass"
        ? `passes ${event.task_id}`
        : `fails ${event.task_id}: ${event.vote.feedback}`;
    case "task.completed":
      return `completes ${event.task_id}: ${event.note}`;
    case "message.sent":
      return `to ${event.to.join(", ")}: ${event.content}`;
    default:
      return undefined;
  }
}

/** Tells what the journal holds, so the audience sees what was stored and not what the script meant. */
class Narrator {
  readonly #team: TeamJournal;
  readonly #print: DemoOptions["print"];
  #told: Promise<void> = Promise.resolve();
  seq = 0;

  constructor(team: TeamJournal, print: DemoOptions["print"]) {
    this.#team = team;
    this.#print = print;
  }

  /** Tells the events not yet told, then the aside if there is one. */
  tell(aside?: [member: string, text: string]): Promise<void> {
    this.#told = this.#told.then(async () => {
      for await (const batch of this.#team.events(this.seq)) {
        for (const event of batch) await this.#line(event.actor, narrate(event));
        this.seq += batch.length;
      }
      if (aside) await this.#line(...aside);
    });
    return this.#told;
  }

  async #line(member: string, text: string | undefined): Promise<void> {
    if (text) await this.#print(`  ${member.padEnd(7)}${text}`);
  }
}

async function play(person: Session, { print, signal, isWatched, board }: DemoOptions): Promise<void> {
  const { team, cwd } = person;
  const narrator = new Narrator(team, print);
  const stage: Stage = {
    folder: cwd,
    beatMs: isWatched ? (board ? BOARD_BEAT_MS : BEAT_MS) : 0,
    signal,
    aside: (...aside) => narrator.tell(aside),
  };
  const hire = async (name: string): Promise<Actor> => new Actor(await callTool(person, invite, { name }), stage);
  const cast: Cast = { lead: await hire("lead"), alice: await hire("alice"), bob: await hire("bob") };
  const stopWatching = team.store.watch(() => void narrator.tell());
  try {
    await perform(cast, stage);
  } finally {
    stopWatching();
    await Promise.all(Object.values(cast).map((actor) => actor.leave()));
    await narrator.tell();
  }
  const { completed } = await team.read(({ state }) => state.board.finished);
  await print(
    `\n${completed} tasks completed, in ${narrator.seq} events that were each on disk before their call returned.\n`,
  );
  await print(closing());
}

/** Plays the demo on a scratch journal, whatever team the environment names, and leaves nothing behind. */
export async function runDemo(options: DemoOptions): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "crewline-demo-"));
  // On exit, because a closed pipe ends the process from outside this function.
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  const team = await TeamJournal.open(join(folder, "journal.db"), "demo");
  const person = new Session(team, PERSON, folder);
  let board: RunningBoard | undefined;
  try {
    await options.print(OPENING);
    board = options.board && (await (await import("../web/board.ts")).startBoard(person, options.board));
    if (board) await options.print(`The board is at ${board.url}\n`);
    await play(person, options);
    if (board) await options.print("\nThe board stays open until Ctrl-C.");
    if (board && !options.signal.aborted) await once(options.signal, "abort");
  } catch (error) {
    if (!options.signal.aborted) throw error;
  } finally {
    await board?.close();
    await team.close();
  }
}
