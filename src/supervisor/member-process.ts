import { randomUUID } from "node:crypto";
import { appendLog, logPath, makeLogFolder } from "../agents/logs.ts";
import { Meter } from "../agents/meter.ts";
import type { AgentSession } from "../agents/session.ts";
import { newToken } from "../journal/descriptor.ts";
import type { TeamJournal } from "../journal/team-journal.ts";
import { newProcessTree } from "../process/tree.ts";
import { permissionTerms } from "../team/requests/summary.ts";
import { SYSTEM } from "../team/roster/state.ts";
import { beginLaunch, finishLaunch, noteExit } from "../team/runs/lifecycle.ts";
import { isLaunched, type Launched, type ModelChoice, type Run } from "../team/runs/state.ts";
import { limitReached, toolsLock } from "../team/runs/status.ts";
import type { TeamState } from "../team/state.ts";
import { MailPusher } from "./mail-pusher.ts";
import { startMemberAgent } from "./member-agent.ts";
import { TurnRecorder, type WriteAbout } from "./turn-recorder.ts";
import type { Wakeup } from "./wakeup.ts";

/** How the time for a stop is shared out. What is left is for SIGKILL to take effect. */
const SHARES = { asking: 0.4, interrupting: 0.2, terminating: 0.25 };

/** Of the reports that come in while others are recorded, so many are taken along. Then orders and budgets get a turn. */
const LATE_REPORTS = 20;

/** One start of a member's CLI, until that process ends. Its owner calls one method at a time. */
export class MemberProcess {
  readonly pusher: MailPusher;
  readonly turns: TurnRecorder;
  readonly readOnly: boolean;
  /** What the CLI is set to. */
  choice: ModelChoice;
  /** Why the CLI has gone by itself. */
  exit: string | undefined;
  readonly #team: TeamJournal;
  readonly #member: Launched;
  readonly #wakeup: Wakeup;
  readonly #logPath: string;
  readonly #tree = newProcessTree();
  readonly #meter: Meter;
  /** Writes to the journal, in the order in which the CLI gave cause for them. */
  readonly #reports: (() => Promise<void>)[] = [];
  /** Set once the member's server has been seen to take its lock, which one on another host does not. */
  #checksTools = false;
  #agent: AgentSession | undefined;

  /** `wakeup` is notified whenever the CLI has something to report. */
  constructor(team: TeamJournal, member: Launched, readOnly: boolean, wakeup: Wakeup) {
    this.#team = team;
    this.#member = member;
    this.#wakeup = wakeup;
    this.#logPath = logPath(team, member.name, member.run.project);
    this.readOnly = readOnly;
    this.choice = member.run;
    this.pusher = new MailPusher(team, member.name);
    this.#meter = new Meter(team);
    this.turns = new TurnRecorder(this.write, this.pusher, this.#meter, (label, text) => this.log(label, text));
  }

  get isBusy(): boolean {
    return this.turns.isInTurn || this.pusher.isWaiting;
  }

  get takesMail(): boolean {
    return this.#agent?.steers === true || !this.isBusy;
  }

  readonly write: WriteAbout = (rule) =>
    this.#team.write(SYSTEM, (draft) => {
      const member = draft.state.members.get(this.#member.name);
      return isLaunched(member) && this.isOf(member) ? rule(draft, member) : undefined;
    });

  /** Counts the turns under way too: this member's, and those of the others that this supervisor runs. */
  isOverLimit(state: TeamState, run: Run): boolean {
    return limitReached(state, run, this.#meter.spent, Meter.spentBy(this.#team)) !== undefined;
  }

  isOf({ run }: Launched): boolean {
    return run.tree?.mark === this.#tree.mark;
  }

  log(label: string, text?: string): void {
    appendLog(this.#logPath, label, text);
  }

  async start(signal: AbortSignal): Promise<void> {
    const [team, member, tree] = [this.#team, this.#member, this.#tree];
    const { token, hash } = newToken(team.name, member.name);
    await team.write(SYSTEM, (draft) => beginLaunch(draft, member, tree, hash));
    makeLogFolder(this.#logPath);
    const agent = await startMemberAgent(team, member, {
      tree,
      token,
      signal,
      readOnly: this.readOnly,
      meter: this.#meter,
      onEvent: (event) => this.#report(() => this.turns.record(event, this.#agent?.id)),
      onRequest: (request) => this.log("asks", `${permissionTerms(request)}: ${request.text}`),
      // Requests queue with the reports. If one overtook the end of the previous turn, that end would withdraw it.
      write: (rule) => new Promise((done) => this.#report(() => this.write(rule).then(done))),
    });
    this.#agent = agent;
    void agent.exited.then(({ cause }) => {
      this.exit = cause;
      this.#wakeup.notify();
    });
    await this.write((draft, now) => finishLaunch(draft, now, { pid: agent.pid, cwd: agent.cwd, login: agent.login }));
    const isLost = member.run.conversation !== undefined && member.run.conversation !== agent.id;
    this.log("started", `${member.run.cli} in ${agent.cwd}${isLost ? "; its earlier conversation is gone" : ""}`);
  }

  /** Records what the CLI has reported. A report that cannot be stored stays for the next try. */
  async recordReports(): Promise<void> {
    for (let left = this.#reports.length + LATE_REPORTS; left > 0; left--) {
      const report = this.#reports[0];
      if (!report) return;
      await report();
      this.#reports.shift();
    }
  }

  /** Resolves to false if another route has the mail. */
  async deliver(): Promise<boolean> {
    // Codex does not restart a server that has died. Only a new process brings the tools back.
    if (this.#checksTools && !this.isBusy && !(await this.#hasTools())) {
      this.exit = "Its crewline server has ended";
      return true;
    }
    this.#checksTools ||= await this.#hasTools();
    const text = this.#agent && (await this.pusher.push(this.#agent));
    if (text) this.log("mail", text);
    return text !== undefined;
  }

  async setModel({ model, effort, endpoint }: ModelChoice): Promise<void> {
    await this.#agent?.setModel(model, effort);
    this.choice = { model, effort, endpoint };
  }

  /** Resolves to whether the turn has ended in time. */
  async interrupt(outcome: "interrupted" | "cut", ms: number): Promise<boolean> {
    if (!this.isBusy) return true;
    this.turns.interruption = outcome;
    let isAnswered = false;
    const answered = (): void => {
      isAnswered = true;
      this.#wakeup.notify();
    };
    this.#agent?.interrupt().then(answered, answered);
    return this.#recordUntil(() => isAnswered && !this.isBusy, ms);
  }

  /** Ends the turn and then the whole process tree, within `ms`. `notice` first asks the model to finish. */
  async stop(ms: number, outcome: "interrupted" | "cut", notice?: string): Promise<void> {
    if (notice && this.isBusy && this.takesMail) {
      this.#agent?.push(randomUUID(), notice);
      await this.#recordUntil(() => !this.isBusy, ms * SHARES.asking);
    }
    let crash: string | undefined;
    try {
      await this.interrupt(outcome, ms * SHARES.interrupting);
    } finally {
      crash = this.exit;
      await this.#agent?.close(ms * SHARES.terminating);
    }
    await this.recordReports();
    await this.turns.end({ outcome, isDurable: outcome === "interrupted" });
    this.#meter.take();
    await this.pusher.drop();
    await this.write((draft, member) => noteExit(draft, member, crash));
    this.log(crash ? "crashed" : "stopped", crash);
  }

  /** For when the journal cannot be told. */
  async abandon(): Promise<void> {
    await this.#agent?.stop(0);
    this.#meter.take();
  }

  async #hasTools(): Promise<boolean> {
    return (await this.#team.store.held([toolsLock(this.#member.name)])).size > 0;
  }

  #report(report: () => Promise<void>): void {
    this.#reports.push(report);
    this.#wakeup.notify();
  }

  async #recordUntil(isDone: () => boolean, ms: number): Promise<boolean> {
    const deadline = performance.now() + ms;
    for (;;) {
      await this.recordReports();
      if (isDone()) return true;
      if (this.exit || performance.now() >= deadline) return false;
      await this.#wakeup.wait(deadline - performance.now());
    }
  }
}
