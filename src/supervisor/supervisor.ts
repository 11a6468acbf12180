import type { TeamJournal } from "../journal/team-journal.ts";
import type { View } from "../team/draft.ts";
import { messageOf, Refusal } from "../team/refusal.ts";
import { lockName } from "../team/roster/presence.ts";
import { LEAD, SYSTEM } from "../team/roster/state.ts";
import { stopTeam } from "../team/runs/orders.ts";
import { type Launched, launchedMembers } from "../team/runs/state.ts";
import { isBarred, needsSupervisor } from "../team/runs/status.ts";
import { awaitsNudge } from "../team/stalls/timers.ts";
import type { TeamState } from "../team/state.ts";
import { watchEdits } from "./edit-watch.ts";
import { queuesHere, runQueues } from "./landing.ts";
import { takeSupervisorLock } from "./lock.ts";
import { MemberController } from "./member-controller.ts";
import { runNotifier } from "./notifier.ts";
import { runTimers } from "./timers.ts";
import { Wakeup } from "./wakeup.ts";

const LEAD_CHECK_MS = 1_000;

function membersOn(state: TeamState, host: string): Launched[] {
  return launchedMembers(state).filter(({ run }) => run.host === host);
}

function hasWork(team: TeamJournal, state: TeamState, host: string): boolean {
  if (queuesHere(team, state).length > 0) return true;
  return membersOn(state, host).some(
    (member) => needsSupervisor(state, member) || (awaitsNudge(state, member) && !isBarred(state, member.run)),
  );
}

/** Runs a team's launched members on one host, for as long as any of them needs it. */
class Supervisor {
  readonly #team: TeamJournal;
  readonly #host: string;
  readonly #closing = new AbortController();
  readonly #wakeup = new Wakeup();
  readonly #controllers = new Map<string, { controller: MemberController; done: Promise<void> }>();
  #seen = -1;
  #lastLeadCheck = -Infinity;
  #leadLastSeen: number | undefined;

  constructor(team: TeamJournal, host: string) {
    this.#team = team;
    this.#host = host;
  }

  /** Stops every member, resumably, and ends `run`. */
  close(): void {
    this.#closing.abort();
    this.#wakeup.notify();
  }

  /** For when the lock is lost. Another supervisor may soon start the members, and the journal may not answer. */
  abandon(): void {
    this.close();
    for (const { controller } of this.#controllers.values()) controller.abandon();
  }

  async run(): Promise<void> {
    const { signal } = this.#closing;
    const stopWatching = this.#team.store.watch(() => this.#wakeup.notify());
    const timers = runTimers(this.#team, signal).catch((error) => console.error(messageOf(error)));
    const notifier = runNotifier(this.#team, signal);
    const queues = runQueues(this.#team, signal);
    const edits = watchEdits(this.#team, this.#host, signal);
    while (!signal.aborted) {
      try {
        if (!(await this.#team.read((view) => this.#reconcile(view)))) break;
        await this.#stopIfLeadIsGone();
      } catch (error) {
        console.error(messageOf(error));
        // A database that is out of reach comes back. With its file deleted, nobody could ever stop the team.
        if (error instanceof Refusal && error.code === "TEAM_JOURNAL_MISSING") break;
      }
      await this.#wakeup.wait();
    }
    this.close();
    stopWatching();
    for (const { controller } of this.#controllers.values()) controller.notice(true);
    await Promise.allSettled([
      timers,
      notifier,
      queues,
      edits,
      ...[...this.#controllers.values()].map(({ done }) => done),
    ]);
  }

  /** Gives each member that needs it a controller, and wakes them all. Returns whether anything is left to do. */
  #reconcile({ state }: View): boolean {
    if (state.seq === this.#seen) return true;
    this.#seen = state.seq;
    for (const member of membersOn(state, this.#host)) {
      if (!this.#controllers.has(member.name) && needsSupervisor(state, member)) this.#control(member.name);
    }
    for (const [name, { controller }] of this.#controllers) {
      controller.notice(state.runtime.isStopped || state.members.get(name)?.run?.order !== undefined);
    }
    return this.#controllers.size > 0 || hasWork(this.#team, state, this.#host);
  }

  #control(name: string): void {
    const controller = new MemberController(this.#team, name, this.#closing.signal);
    const done = controller.run().finally(() => {
      this.#controllers.delete(name);
      this.#seen = -1;
      this.#wakeup.notify();
    });
    this.#controllers.set(name, { controller, done });
  }

  async #stopIfLeadIsGone(): Promise<void> {
    const [team, now] = [this.#team, performance.now()];
    if (now - this.#lastLeadCheck < LEAD_CHECK_MS * 0.9) return;
    this.#lastLeadCheck = now;
    const timeout = await team.peek(({ state }) =>
      membersOn(state, this.#host).some(({ run }) => run.spawnedBy === LEAD)
        ? state.settings.lead_timeout_s
        : undefined,
    );
    if (timeout === undefined) return;
    // A lead that this supervisor has never seen has not left: the person is running the team without it.
    if ((await team.store.held([lockName.seat(LEAD)])).size > 0) this.#leadLastSeen = now;
    else if (now - (this.#leadLastSeen ?? now) > timeout * 1_000) {
      await team.write(SYSTEM, stopTeam);
      this.#leadLastSeen = undefined;
    }
  }
}

/** Supervises until nothing is left to do or `signal` fires. Returns at once if another process already does. */
export async function supervise(team: TeamJournal, host: string, signal: AbortSignal): Promise<void> {
  // Work that arrives just before the lock is released starts no new supervisor, so look once more afterwards.
  while (!signal.aborted && (await team.read(({ state }) => hasWork(team, state, host)))) {
    const lock = await takeSupervisorLock(team, host, signal);
    if (!lock) return;
    const supervisor = new Supervisor(team, host);
    signal.addEventListener("abort", () => supervisor.close());
    lock.lost?.addEventListener("abort", () => supervisor.abandon());
    if (signal.aborted) supervisor.close();
    await supervisor.run();
    await lock.release();
  }
}
