import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { PersonView } from "../../journal/person-view.ts";
import { Refusal } from "../../team/refusal.ts";
import { knownTask, recallTasks } from "../../team/tasks/lookup.ts";
import { isTaskEvent, type Task } from "../../team/tasks/task.ts";
import { workflowLock, workflowStatus } from "../../team/workflows/state.ts";
import { listMembers } from "../list-members.ts";
import { recentTasks } from "../list-tasks.ts";
import type { Session } from "../session.ts";
import { type Call, callTool } from "../tool.ts";
import { cardOf, type Frame, type Overview, overviewOf } from "./frame.ts";
import { defineQuery, position } from "./query.ts";

/** Changes that come faster than this share a frame. */
const FRAME_MS = 25;

/** What one page has been sent, and so what it still needs. */
class Viewer {
  readonly #session: Session;
  readonly #person: PersonView;
  #seq: number;
  #overview = "";
  /** Any change replaces a task's record, so one that is in this set need not be sent again. */
  readonly #sent = new WeakSet<Task>();

  constructor(session: Session, seq: number) {
    this.#session = session;
    this.#person = new PersonView(session.team, session.identity.name);
    this.#seq = seq;
  }

  /** The next frame, or undefined if it would show nothing new. */
  async next(): Promise<Frame | undefined> {
    const session = this.#session;
    const { members } = await callTool(session, listMembers, {});
    const { needs, unread } = await this.#person.look();
    const { open, runs, overview } = await session.peek((view, me) => ({
      open: view.state.board.all(),
      // A workflow's output is part of the log, which only an operator may read.
      runs: me.scope === "operator" ? view.state.workflows : [],
      overview: overviewOf(session.team.name, view, me, unread),
    }));
    const held = await session.team.store.held(runs.map(({ id }) => workflowLock(id)));
    const workflows = runs.map((run) => ({ ...run, status: workflowStatus(run, held) }));
    const whole: Overview = { ...overview, members, workflows, needs };
    const text = JSON.stringify(whole);
    if (text === this.#overview) return undefined;

    // A page that comes back to a team where nothing has happened has every task already.
    if (overview.seq === this.#seq) for (const task of open) this.#sent.add(task);
    const isFirst = this.#seq === 0 && this.#overview === "";
    const touched = await (isFirst ? recentTasks(session) : this.#touchedThrough(overview.seq));
    // Where both have a task, the later read wins.
    const changed = new Map([...open.filter((task) => !this.#sent.has(task)), ...touched].map((t) => [t.id, t]));
    for (const task of changed.values()) this.#sent.add(task);
    this.#seq = overview.seq;
    this.#overview = text;
    return { ...whole, began: await this.#began(), tasks: [...changed.values()].map(cardOf) };
  }

  async #began(): Promise<string | undefined> {
    for await (const [first] of this.#session.team.events(0, { batch: 1 })) return first?.time;
    return undefined;
  }

  /** The tasks that have events which the page has not seen, up to event `last`. */
  async #touchedThrough(last: number): Promise<Task[]> {
    const ids = new Set<string>();
    for await (const batch of this.#session.team.events(this.#seq)) {
      for (const event of batch) if (isTaskEvent(event) && event.seq <= last) ids.add(event.task_id);
      if (batch.some(({ seq }) => seq >= last)) break;
    }
    return this.#session.peek((view) => {
      recallTasks(view, [...ids]);
      return [...ids].map((id) => knownTask(view, id));
    });
  }
}

async function* liveFrames({ session, signal }: Call, after: number): AsyncGenerator<Frame> {
  const viewer = new Viewer(session, after);
  try {
    while (!signal?.aborted) {
      const frame = await session.team.until(() => viewer.next(), signal);
      if (frame) yield frame;
      await sleep(FRAME_MS);
    }
  } catch (error) {
    // The page reconnects, and is then told why.
    if (!(error instanceof Refusal || signal?.aborted)) throw error;
  }
}

export const followBoard = defineQuery({
  name: "follow_board",
  description: "A frame with all that changed after the given event, and another after each change until aborted.",
  input: z.strictObject({ after: position.default(0) }),
  scope: "member",
  run: async (call, { after }) => liveFrames(call, after),
});
