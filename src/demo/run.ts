import { once } from "node:events";
import { existsSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { devNull, tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { crewlineCommand, packageRoot } from "../installation.ts";
import { readDescriptor } from "../journal/descriptor.ts";
import { TeamJournal } from "../journal/team-journal.ts";
import type { TeamEvent } from "../team/events.ts";
import { configure, invite } from "../tools/admin.ts";
import { stopTeammates } from "../tools/control-members.ts";
import { PERSON, Session } from "../tools/session.ts";
import { spawnTeammate } from "../tools/spawn-teammate.ts";
import { callTool } from "../tools/tool.ts";
import type { BoardOptions, RunningBoard } from "../web/board.ts";
import { git } from "../worktrees/git.ts";
import { Actor, type Stage } from "./actor.ts";
import { CHECK, createProject } from "./project.ts";
import { perform } from "./script.ts";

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

const OPENING = `A lead and two teammates add CSV export to a scratch project. Their moves are scripted and no model is called,
but each is a real MCP client, and the worktrees, the check and the commits are real too.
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
      return `hands in ${event.task_id} for review`;
    case "task.voted":
      return event.vote.decision === "pass"
        ? `passes ${event.task_id}`
        : `fails ${event.task_id}: ${event.vote.feedback}`;
    case "change.landed":
      return `lands ${event.task_id} as ${event.commit.slice(0, 7)}, which passed the check`;
    case "work.merged":
      return `merges ${event.tasks?.join(", ")} into ${event.into}`;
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
  #seq = 0;

  constructor(team: TeamJournal, print: DemoOptions["print"]) {
    this.#team = team;
    this.#print = print;
  }

  /** Tells the events not yet told, then the aside if there is one. */
  tell(aside?: [member: string, text: string]): Promise<void> {
    this.#told = this.#told.then(async () => {
      for await (const batch of this.#team.events(this.#seq)) {
        for (const event of batch) await this.#line(event.actor, narrate(event));
        this.#seq += batch.length;
      }
      if (aside) await this.#line(...aside);
    });
    return this.#told;
  }

  async #line(member: string, text: string | undefined): Promise<void> {
    if (text) await this.#print(`  ${member.padEnd(9)}${text}`);
  }
}

/** Launches a teammate into a worktree. Its stand-in leaves a descriptor, and it is up once that has been used. */
async function launch(person: Session, name: string, stage: Stage, actors: Actor[]): Promise<Actor> {
  const file = join(stage.folder, "..", `${name}.json`);
  const args = { name, cli: "stand-in", isolation: "worktree", prompt: "Work on the tasks." };
  const spawning = callTool(person, spawnTeammate, args);
  while (!existsSync(file)) await Promise.race([spawning, sleep(10, undefined, { signal: stage.signal })]);
  const actor = new Actor(readDescriptor(file), stage);
  actors.push(actor);
  [{ cwd: actor.folder }] = await Promise.all([spawning, actor.call("list_members")]);
  return actor;
}

async function play(
  person: Session,
  env: Stage["env"],
  { print, signal, isWatched, board }: DemoOptions,
): Promise<void> {
  const { team, cwd } = person;
  const narrator = new Narrator(team, print);
  const stage: Stage = {
    folder: cwd,
    env,
    beatMs: isWatched ? (board ? BOARD_BEAT_MS : BEAT_MS) : 0,
    signal,
    aside: (...aside) => narrator.tell(aside),
  };
  const standIn = { driver: "acp", ...crewlineCommand("demo", "--stand-in", join(cwd, "..")) };
  // The check is the demo's own, and a sandbox would make folders for package caches in the home directory.
  await callTool(person, configure, {
    settings: { check_command: CHECK, check_sandbox: false, clis: { "stand-in": standIn } },
  });
  const lead = new Actor(await callTool(person, invite, { name: "lead" }), stage);
  const actors = [lead];
  const over = new AbortController();
  const narrating = team.until(() => narrator.tell().then(() => undefined), over.signal).catch(() => {});
  try {
    const [alice, bob] = await Promise.all([
      launch(person, "alice", stage, actors),
      launch(person, "bob", stage, actors),
    ]);
    await perform({ lead, alice, bob }, stage);
  } finally {
    over.abort();
    await narrating;
    await Promise.all(actors.map((actor) => actor.leave()));
    await callTool(person, stopTeammates, {});
    await narrator.tell();
  }
  const log = await git(cwd, ["log", "--format=  %h %s"]);
  await print(`\nThe project's main branch now has one commit for each task:\n\n${log}\n\n${closing()}`);
}

/** Plays the demo on a scratch journal, whatever team the environment names, and leaves nothing behind. */
export async function runDemo(options: DemoOptions): Promise<void> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "crewline-demo-")));
  // On exit, because a closed pipe ends the process from outside this function.
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  const env = { XDG_DATA_HOME: folder, GIT_CONFIG_GLOBAL: devNull };
  Object.assign(process.env, env);
  const project = join(folder, "project");
  await createProject(project);
  const team = await TeamJournal.open(join(folder, "journal.db"), "demo");
  const person = new Session(team, PERSON, project);
  let board: RunningBoard | undefined;
  try {
    await options.print(OPENING);
    board = options.board && (await (await import("../web/board.ts")).startBoard(person, options.board));
    if (board) await options.print(`The board is at ${board.url}\n`);
    await play(person, env, options);
    if (board) await options.print("\nThe board stays open until Ctrl-C.");
    if (board && !options.signal.aborted) await once(options.signal, "abort");
  } catch (error) {
    if (!options.signal.aborted) throw error;
  } finally {
    await board?.close();
    await team.close();
  }
}
