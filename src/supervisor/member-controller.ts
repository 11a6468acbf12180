import { uptime } from "node:os";
import { isDeepStrictEqual } from "node:util";
import { cleanUpAfterKills, noteKill } from "../agents/clean-up.ts";
import type { TeamJournal } from "../journal/team-journal.ts";
import { endProcessTree, type ProcessTree } from "../process/tree.ts";
import type { Draft, View } from "../team/draft.ts";
import { unstoredNotice } from "../team/mail/envelope.ts";
import { messageOf, Refusal } from "../team/refusal.ts";
import { leave } from "../team/roster/rules.ts";
import { SYSTEM } from "../team/roster/state.ts";
import { attachLock } from "../team/runs/attach.ts";
import type { HandOver } from "../team/runs/fallback.ts";
import { rejectFallback, renewConversation } from "../team/runs/hand-over.ts";
import { failLaunch, noteExit, retry } from "../team/runs/lifecycle.ts";
import { isLaunched, type Launched, NO_USAGE, type Run } from "../team/runs/state.ts";
import { dueHandOver, isBarred, isReadOnly, needsSupervisor, retryTime } from "../team/runs/status.ts";
import { endTurn } from "../team/runs/turns.ts";
import { idleSeconds } from "../team/schedule/workers.ts";
import type { Settings } from "../team/settings.ts";
import { takeBack } from "./detach.ts";
import { obstacleTo } from "./fallback-check.ts";
import { markHost } from "./home.ts";
import { undoWorkplace } from "./member-agent.ts";
import { MemberProcess } from "./member-process.ts";
import { Wakeup } from "./wakeup.ts";

const FIRST_RESTART_MS = 500;
const CLOCK_CHECK_MS = 30_000;
const ATTACH_CHECK_MS = 1_000;
const MAILBOX_RETRY_MS = 25;
const JOURNAL_RETRY_MS = 1_000;
/** A supervisor that is cut off from the journal learns within this time that it has lost its lock. */
const LOCK_LOSS_S = 25;
const SUPERVISOR_BORN = uptime();

/** What to do next: something now, or nothing for this many milliseconds unless there is news. */
type Step = (() => Promise<unknown>) | number | "done";

/** Makes one member's process match what the journal says, one step at a time. */
export class MemberController {
  readonly #team: TeamJournal;
  readonly #name: string;
  readonly #closing: AbortSignal;
  readonly #wakeup = new Wakeup();
  #process: MemberProcess | undefined;
  #starting: { process: MemberProcess; cancel: AbortController } | undefined;

  constructor(team: TeamJournal, name: string, closing: AbortSignal) {
    this.#team = team;
    this.#name = name;
    this.#closing = closing;
  }

  /** Call when the team has changed, or `closing` has fired. `isUnwanted` gives up a start that is under way. */
  notice(isUnwanted: boolean): void {
    if (isUnwanted) this.#starting?.cancel.abort();
    this.#wakeup.notify();
  }

  /** Ends the process now, whatever step is waiting for the journal. */
  abandon(): void {
    this.notice(true);
    (this.#process ?? this.#starting?.process)?.abandon().catch((error) => console.error(messageOf(error)));
  }

  /** Resolves when the member has no process and needs none. */
  async run(): Promise<void> {
    for (;;) {
      try {
        await this.#process?.recordReports();
        const step = await this.#team.peek((view) => this.#next(view));
        if (step === "done") return;
        await (typeof step === "number" ? this.#wakeup.wait(step) : step());
      } catch (error) {
        console.error(`${this.#name}: ${messageOf(error)}`);
        if (this.#closing.aborted) return this.#process?.abandon();
        await this.#wakeup.wait(JOURNAL_RETRY_MS);
      }
    }
  }

  #next(view: View): Step {
    const member = view.state.members.get(this.#name);
    const process = this.#process;
    if (!process) return isLaunched(member) && !this.#closing.aborted ? this.#withoutProcess(view, member) : "done";
    if (isLaunched(member) && process.isOf(member)) return this.#withProcess(view, member, process);
    return () => this.#stop(process, 0, "cut");
  }

  #withoutProcess({ state, now }: View, member: Launched): Step {
    const { tree, attachment, order, crashes, since } = member.run;
    const graceMs = state.settings.disposal_timeout_ms / 2;
    if (tree) return timeToSpare(tree) || (() => this.#recover(member.run, tree, graceMs));
    if (attachment) return () => this.#awaitDetach(attachment, graceMs);
    if (order) return () => this.#write((draft) => leave(draft, member.name), order.by);
    if (!needsSupervisor(state, member)) return "done";
    const [handOver, retryAt] = [dueHandOver(state, member), retryTime(state, member)];
    if (handOver) return () => this.#handOver(member, handOver, state.settings);
    if (retryAt !== undefined) return this.#retryAt(retryAt, now);
    const backOff = crashes > 0 ? Date.parse(since) + FIRST_RESTART_MS * 2 ** (crashes - 1) - now : 0;
    const readOnly = isReadOnly(state, member);
    return backOff > 0 ? backOff : () => this.#start(member, readOnly);
  }

  #withProcess(view: View, member: Launched, process: MemberProcess): Step {
    const { state, now } = view;
    const { run } = member;
    const ms = state.settings.disposal_timeout_ms;
    const stop =
      (outcome: "interrupted" | "cut", notice?: string): Step =>
      () =>
        this.#stop(process, ms, outcome, notice);
    const interrupt =
      (outcome: "interrupted" | "cut"): Step =>
      async () =>
        (await process.interrupt(outcome, ms)) || this.#stop(process, ms, outcome);

    if (run.order?.kind === "kill") return stop("interrupted");
    if (run.order?.kind === "shutdown") return stop("interrupted", shutdownNotice(view));
    if (run.order && process.isBusy) return interrupt("interrupted");
    if (process.exit || run.attachment || state.runtime.isStopped || this.#closing.aborted) return stop("cut");
    const handOver = dueHandOver(state, member);
    if (handOver) return () => this.#handOver(member, handOver, state.settings);
    // A sandbox is fixed when the CLI starts. Having just completed its task, a member may finish its turn as it is.
    const mayFinishTurn = process.isBusy && state.board.activeOf(member.name).length === 0;
    if (isReadOnly(state, member) !== process.readOnly && !mayFinishTurn) return stop("cut");
    if (process.turns.isInTurn && process.isOverLimit(state, run)) return interrupt("cut");

    if (!process.isBusy) {
      // A new process reads the login and the endpoint afresh.
      const needsLogin = run.isHeldBack && run.trouble?.kind === "login";
      if (needsLogin || !isDeepStrictEqual(run.endpoint, process.choice.endpoint)) return stop("cut");
      if (run.model !== process.choice.model || run.effort !== process.choice.effort) {
        return () => process.setModel(run).catch(() => this.#stop(process, ms, "cut"));
      }
      // A process would only use memory through a wait that may last hours.
      if (retryTime(state, member) !== undefined) return stop("cut");
    }
    if (
      process.takesMail &&
      process.pusher.hasNews(member) &&
      !isBarred(state, run) &&
      !process.isOverLimit(state, run)
    ) {
      return async () => (await process.deliver()) || this.#wakeup.wait(MAILBOX_RETRY_MS);
    }
    const idleLeft = Date.parse(run.since) + idleSeconds(state, member.name) * 1_000 - now;
    return process.isBusy ? Infinity : idleLeft > 0 ? idleLeft : stop("cut");
  }

  /** Waits until `time`, and then lets the member try again. */
  #retryAt(time: number, now: number): Step {
    // A timer stands still while the machine sleeps, so the clock is read again every so often.
    if (time > now) return Math.min(time - now, CLOCK_CHECK_MS);
    return () => this.#write(retry);
  }

  async #handOver(member: Launched, handOver: HandOver, settings: Settings): Promise<void> {
    const { to } = handOver;
    const obstacle = to && (await obstacleTo(to, member, settings));
    if (to && obstacle) return this.#write((draft, now) => rejectFallback(draft, now, to.cli, obstacle));
    if (this.#process) await this.#stop(this.#process, settings.disposal_timeout_ms, "cut");
    await this.#write((draft, now) => {
      if (now.run.id === member.run.id && !now.run.attachment) renewConversation(draft, now, handOver);
    });
  }

  /** Leaves the member to the person. If their command is killed, ends what it left and takes the member back. */
  async #awaitDetach(tree: ProcessTree, graceMs: number): Promise<void> {
    if ((await this.#team.store.held([attachLock(this.#name)])).size > 0) return this.#wakeup.wait(ATTACH_CHECK_MS);
    await endProcessTree(tree, graceMs);
    await takeBack(this.#team, this.#name, tree.mark);
  }

  async #start(member: Launched, readOnly: boolean): Promise<void> {
    const process = new MemberProcess(this.#team, member, readOnly, this.#wakeup);
    const starting = new AbortController();
    this.#starting = { process, cancel: starting };
    try {
      markHost(this.#team, member.run);
      await process.start(starting.signal);
      this.#process = process;
    } catch (error) {
      await process.abandon();
      await undoWorkplace(this.#team, member);
      process.log("could not start", messageOf(error));
      const refusal =
        error instanceof Refusal ? error : new Refusal("SPAWN_FAILED", `${messageOf(error)}.`, "Try again.");
      await process.write((draft, now) =>
        starting.signal.aborted ? noteExit(draft, now) : failLaunch(draft, now, refusal),
      );
    } finally {
      this.#starting = undefined;
    }
  }

  async #stop(process: MemberProcess, ...how: Parameters<MemberProcess["stop"]>): Promise<void> {
    await process.stop(...how);
    this.#process = undefined;
  }

  /** Ends what an earlier supervisor left running. Nobody saw how its turn ended, so that turn's mail is sent again. */
  async #recover({ ssh, cli, cwd, project }: Run, tree: ProcessTree, graceMs: number): Promise<void> {
    await endProcessTree(tree, graceMs);
    if (ssh) await (await import("../process/ssh/link.ts")).awaitLapse();
    await this.#write((draft, member) => {
      if (member.run.tree?.mark !== tree.mark) return;
      endTurn(draft, member, { outcome: member.run.order ? "interrupted" : "cut", isDurable: false, usage: NO_USAGE });
      noteExit(draft, member);
    });
    if (!ssh) noteKill({ team: this.#team, cli, cwd, project });
    await cleanUpAfterKills(this.#team, this.#name);
  }

  async #write(rule: (draft: Draft, member: Launched) => unknown, actor = SYSTEM): Promise<void> {
    await this.#team.write(actor, (draft) => {
      const member = draft.state.members.get(this.#name);
      if (isLaunched(member)) rule(draft, member);
    });
  }
}

/**
 * How long to wait before ending a process that this supervisor did not start. One that is younger than this supervisor
 * may belong to another, which has taken the lock without this one knowing yet.
 */
function timeToSpare({ born }: ProcessTree): number {
  const now = uptime();
  return born > SUPERVISOR_BORN && born <= now ? Math.max(born + LOCK_LOSS_S - now, 0) * 1_000 : 0;
}

/** This is pushed but never stored: as unread mail, it would reach the member again after a resume. */
function shutdownNotice({ words, now }: View): string {
  return unstoredNotice("shutdown", words.shuttingDown, now);
}
