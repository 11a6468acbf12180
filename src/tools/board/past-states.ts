import { setImmediate as yieldToOthers } from "node:timers/promises";
import { decode } from "../../journal/store.ts";
import type { TeamJournal } from "../../journal/team-journal.ts";
import { View } from "../../team/draft.ts";
import type { TeamEvent } from "../../team/events.ts";
import { evolve, initialState, restoreState, type SavedState, saveState, type TeamState } from "../../team/state.ts";
import { isTaskEvent } from "../../team/tasks/task.ts";
import type { Look } from "../list-tasks.ts";
import { readLog } from "../log.ts";
import type { Session } from "../session.ts";
import { requireScope } from "../tool.ts";
import { type Timeline, WorkLog } from "./work-log.ts";

const CHECKPOINT_EVERY = 2_000;

/** A copy that later events cannot change. Task records are never changed in place, so they are shared. */
function detached({ board, ...rest }: SavedState): SavedState {
  return { ...structuredClone(rest), board };
}

/** A view of an earlier state. It loads history through the present view, and leaves out what came later. */
class PastView extends View {
  readonly #present: View;

  constructor(state: TeamState, now: number, present: View) {
    super(state, now, new Map());
    this.#present = present;
  }

  override recall(subjects: readonly string[]): void {
    this.#present.recall(subjects);
  }

  override history(subject: string): readonly TeamEvent[] {
    return this.#present.history(subject).filter(({ seq }) => seq <= this.state.seq);
  }
}

/** Serves the replay and the timeline. It reads the whole journal once, and afterwards only what is added. */
class PastStates {
  readonly #team: TeamJournal;
  readonly #state = initialState();
  readonly #checkpoints = [detached(saveState(this.#state))];
  readonly #work = new WorkLog();
  #reading: Promise<void> | undefined;

  constructor(team: TeamJournal) {
    this.#team = team;
  }

  /** Returns a function that turns a view of the present into one as of event `seq`. */
  async rewindTo(seq: number): Promise<(present: View) => View> {
    const last = await this.#readThrough(seq);
    const checkpoint = this.#checkpoints[Math.floor(last / CHECKPOINT_EVERY)];
    const state = checkpoint ? restoreState(detached(checkpoint)) : initialState();
    for (const json of await this.#team.store.after(state.seq, last - state.seq)) evolve(state, decode(json));
    const now = await this.#timeOf(last);
    return (present) => new PastView(state, now, present);
  }

  /** Who worked on what, up to now or to event `seq`. */
  async timeline(seq?: number, minutes = Infinity): Promise<Timeline> {
    const last = await this.#readThrough(seq ?? Infinity);
    const end = seq === undefined ? Date.now() : await this.#timeOf(last);
    return this.#work.between(end - minutes * 60_000, end, last);
  }

  async #timeOf(seq: number): Promise<number> {
    const [json] = await this.#team.store.after(Math.max(seq - 1, 0), 1);
    return json ? Date.parse(decode(json).time) : Date.now();
  }

  /** Returns `seq`, or the last event's if there are fewer. */
  async #readThrough(seq: number): Promise<number> {
    const last = Math.min(seq, await this.#team.read(({ state }) => state.seq));
    while (this.#state.seq < last) {
      this.#reading ??= this.#readPage().finally(() => {
        this.#reading = undefined;
      });
      await this.#reading;
    }
    return last;
  }

  async #readPage(): Promise<void> {
    const state = this.#state;
    for (const event of (await this.#team.store.after(state.seq, CHECKPOINT_EVERY)).map(decode)) {
      evolve(state, event);
      if (isTaskEvent(event)) this.#work.record(event, state.board.get(event.task_id));
      if (state.seq % CHECKPOINT_EVERY === 0) this.#checkpoints.push(detached(saveState(state)));
    }
    await yieldToOthers();
  }
}

/** Keyed by the team's `rewound` signal, which is replaced when the events that were read so far are gone. */
const pasts = new WeakMap<AbortSignal, PastStates>();

/** The past is made from the log, so it needs the log's scope. */
export async function pastOf(session: Session): Promise<PastStates> {
  requireScope(session, readLog);
  const history = await session.read(() => session.team.rewound);
  const past = pasts.get(history) ?? new PastStates(session.team);
  pasts.set(history, past);
  return past;
}

/** Looks at the team as of event `at`, or as it is now without one. */
export async function lookAt(session: Session, at: number | undefined): Promise<Look> {
  if (at === undefined) return (see) => session.read(see);
  const rewind = await (await pastOf(session)).rewindTo(at);
  return (see) => session.read((present) => see(rewind(present)));
}
