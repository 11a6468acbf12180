import { setTimeout as sleep } from "node:timers/promises";
import { PersonView } from "../journal/person-view.ts";
import type { View } from "../team/draft.ts";
import { Refusal } from "../team/refusal.ts";
import { knownTask, recallTasks } from "../team/tasks/lookup.ts";
import { isTaskEvent, type Task } from "../team/tasks/task.ts";
import { workflowLock, workflowStatus } from "../team/workflows/state.ts";
import { listMembers } from "../tools/list-members.ts";
import { recentTasks } from "../tools/list-tasks.ts";
import type { Session } from "../tools/session.ts";
import { callTool } from "../tools/tool.ts";
import { cardOf, type Frame, type Overview, overviewOf } from "./frame.ts";

/** Changes that come faster than this share a frame. */
const FRAME_MS = 25;

/** What one page has been sent, and so what it still needs. */
class Viewer {
  readonly #session: Session;
  readonly #person: PersonView;
  #seq: number;
  #overview = "";
  /** A task's record is replaced whenever it changes, even if only because another task did. */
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
    const touched = await session.peek(await this.#touchedSince(overview.seq));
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

  /** Returns a function that lists the tasks that have events which the page has not seen, up to event `last`. */
  async #touchedSince(last: number): Promise<(view: View) => Task[]> {
    if (this.#seq === 0 && this.#overview === "") return recentTasks(this.#session.team, last);
    const ids = new Set<string>();
    for await (const batch of this.#session.team.events(this.#seq)) {
      for (const event of batch) if (isTaskEvent(event) && event.seq <= last) ids.add(event.task_id);
      if (batch.some(({ seq }) => seq >= last)) break;
    }
    return (view) => {
      recallTasks(view, [...ids]);
      return [...ids].map((id) => knownTask(view, id));
    };
  }
}

/** A frame now, with whatever changed after event `after`, and another after each change until `signal` fires. */
export async function* liveFrames(session: Session, after: number, signal: AbortSignal): AsyncGenerator<Frame> {
  const viewer = new Viewer(session, after);
  try {
    while (!signal.aborted) {
      const frame = await session.team.until(() => viewer.next(), signal);
      if (frame) yield frame;
      await sleep(FRAME_MS);
    }
  } catch (error) {
    // The page reconnects, and is then told why.
    if (!(error instanceof Refusal || signal.aborted)) throw error;
  }
}
